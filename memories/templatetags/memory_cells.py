"""The pieces of the admin's lists, for its templates."""

from django import template

from memories.admin import cells

register = template.Library()
for cell in (cells.entry_url, cells.moment, cells.policy_toggle, cells.pool_link, cells.summary):
    register.filter(cell)
