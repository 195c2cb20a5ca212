"""The admin's cells, and the spelling of commands, as filters for its templates."""

from django import template

from memories.admin import cells
from memories.wording import command

register = template.Library()
for cell in (
    cells.entry_url,
    cells.moment,
    cells.pool_link,
    cells.pool_url,
    cells.reach_control,
    cells.source_link,
    cells.summary,
    command,
):
    register.filter(cell)
