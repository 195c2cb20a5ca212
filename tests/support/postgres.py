"""A throwaway database on the PostgreSQL server that ECOLINK_TEST_POSTGRES_URL names."""

import os
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest


@contextmanager
def new_database():
    server = os.environ.get("ECOLINK_TEST_POSTGRES_URL") or pytest.skip(
        "ECOLINK_TEST_POSTGRES_URL does not name a PostgreSQL server"
    )
    name = f"ecolink_test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as administrator:
        administrator.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=name).geturl()
        finally:
            administrator.execute(f"DROP DATABASE {name} WITH (FORCE)")
