from django.contrib.messages.storage.cookie import CookieStorage


class MessageCookie(CookieStorage):
    """Notices may quote a memory's name, so they never go into the session table."""

    cookie_name = "ecolink_messages"
