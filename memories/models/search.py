from django.db import models


class IndexPosition(models.Model):
    """How far along the change feed the search index has come. There is one row at most.

    The index itself is a table in each database's own terms: see `memories.search.backends`.
    """

    change_id = models.BigIntegerField()

    class Meta:
        constraints = (models.CheckConstraint(condition=models.Q(id=1), name="one_index_position"),)

    def __str__(self) -> str:
        return str(self.change_id)
