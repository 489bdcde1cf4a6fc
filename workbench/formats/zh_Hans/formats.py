# As browsers write Chinese numbers, so that templates and scripts agree. Django's own has no separator.
THOUSAND_SEPARATOR = ","
NUMBER_GROUPING = 3
