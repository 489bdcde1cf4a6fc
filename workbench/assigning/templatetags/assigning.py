from django import template

from workbench.assigning.pieces import piece_of

register = template.Library()
register.simple_tag(piece_of)
