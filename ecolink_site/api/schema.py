"""The OpenAPI description."""

from typing import Any, TypedDict

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from memories.api.base import schema_of


class Problem(TypedDict):
    code: str
    message: str


class RefusalReply(TypedDict):
    error: Problem


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "ecolink_site.access.authentication.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        words = (part.strip("{}") for part in self.path.split("/")[3:])
        return "_".join([self.method.lower(), *words])

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            operation["responses"]["default"] = {
                "description": "A refusal. `code` is stable; `message` is for people.",
                "content": {"application/json": {"schema": schema_of(RefusalReply).response}},
            }
        return operation
