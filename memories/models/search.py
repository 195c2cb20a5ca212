from django.db import models


class IndexPosition(models.Model):
    """How far the search index has come. There is one row at most.

    The index itself is in each database's own terms: see `memories.search.backends`.
    """

    # Every entry up to `entry_id` is indexed, and every change up to `change_id` followed.
    entry_id = models.BigIntegerField(default=0)
    change_id = models.BigIntegerField()

    class Meta:
        constraints = (models.CheckConstraint(condition=models.Q(id=1), name="one_index_position"),)

    def __str__(self) -> str:
        return str(self.change_id)
