"""How well a ranking finds what texts describe. All figures are in percent."""
