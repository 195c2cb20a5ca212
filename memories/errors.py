"""Every refusal has a name. Each interface turns `Refusal` into its own kind of reply, once."""

from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext_lazy as _

from memories.wording import PROGRAM

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Refusal(Exception):
    """An expected failure. `details` fill the message, and reach API clients beside `code`.

    A message names the program as `%(ecolink)s`, since a clone has no such command.
    """

    code = "invalid"
    status = 400
    template: "StrOrPromise" = _("The request is not valid.")

    def __init__(self, template: "StrOrPromise | None" = None, /, **details: Any) -> None:
        self.details = details
        super().__init__(str(template or self.template) % {"ecolink": PROGRAM, **details})

    def as_json(self) -> dict[str, Any]:
        return {**self.details, "code": self.code, "message": str(self)}


class Invalid(Refusal):
    pass


class TooLarge(Refusal):
    code = "too_large"
    status = 413
    template = _("That is more than the limit of %(limit)d bytes.")


class Missing(Refusal):
    code = "missing"
    status = 404
    template = _("No memory has that ref, id or name.")


class Conflict(Refusal):
    code = "conflict"
    status = 409


class Ambiguous(Conflict):
    code = "ambiguous"
    template = _("%(total)d memories have that name. Choose one by its ref.")


class StaleVersion(Conflict):
    code = "stale_version"
    template = _("This memory has changed since you opened it. Refresh, then try again.")


class StaleCatalog(Conflict):
    code = "stale_revision"
    template = _("The pool has changed since the first page. Refresh the list.")


class NameInUse(Conflict):
    code = "name_in_use"
    template = _("The name “%(key)s” is already in use.")


class NameUnavailable(Conflict):
    """For a model, which must not learn what holds the name."""

    template = _("That name cannot be used. Choose another.")


class ReadOnly(Refusal):
    code = "read_only"
    status = 503
    template = _("The pool is open for reading only. Run “%(ecolink)s serve” to change memories.")


class Busy(Refusal):
    code = "busy"
    status = 503
    template = _("Another program is writing to the pool. Nothing was changed; try again.")


class DiskFull(Refusal):
    code = "disk_full"
    status = 507
    template = _("The disk is full or cannot be written. Free some space, then try again.")


class Damaged(Refusal):
    code = "damaged"
    status = 503
    template = _(
        "The database is damaged, and has been left as it is. Run “%(ecolink)s restore” to choose"
        " a backup."
    )


class Replaced(Refusal):
    code = "database_replaced"
    status = 503
    template = _(
        "The database file was deleted or replaced while Ecolink was running, so nothing was"
        " changed. Stop Ecolink, then start it again."
    )


class Unreachable(Refusal):
    code = "database_unreachable"
    status = 503
    template = _("The database cannot be opened: %(reason)s")

    def as_json(self) -> dict[str, Any]:
        """The reason names the server and its user, and no token can be checked just now."""
        message = _(
            "The database cannot be opened. Run “%(ecolink)s doctor” where the service runs."
        )
        return {"code": self.code, "message": message % {"ecolink": PROGRAM}}
