"""The REST API, called in this process."""

from rest_framework.test import APIClient


def client_with(token):
    client = APIClient(HTTP_HOST="127.0.0.1")
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {token}")
    return client
