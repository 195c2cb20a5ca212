"""Django's settings. Users set only the variables in `environment`; this file creates nothing."""

import os
import secrets
from pathlib import Path

import tzlocal

from ecolink_site import __version__, environment
from ecolink_site.admin.theme import UNFOLD  # noqa: F401

ECOLINK_VERSION = __version__
ECOLINK_HOME = environment.home()
ECOLINK_TOKEN_FILE = ECOLINK_HOME / "token"
ECOLINK_SECRET_KEY_FILE = ECOLINK_HOME / "secret-key"
ECOLINK_DAILY_BACKUPS = environment.daily_backups()
ECOLINK_PUBLIC_HOSTS = environment.public_hosts()
ECOLINK_DEFAULT_PORT = 17521
# Replaces the token file, for the private read-only service that the DSH plugin starts.
ECOLINK_TOKEN = os.environ.get("ECOLINK_TOKEN", "")
ECOLINK_SEARCH_MODEL = os.environ.get("ECOLINK_SEARCH_MODEL", "")
# For commands, which borrow the service's search model rather than load their own.
ECOLINK_ASK_SERVICE = "ecolink_site.service.running.ask"
# For the trash page, which warns of the backups that keep an erased text.
ECOLINK_BACKUPS_HOLDING = "ecolink_site.storage.backups.backups_holding"
ECOLINK_MAX_UPLOAD_BYTES = 2 * 2**30
# Each is an open file while it is uploaded, and macOS allows a process 256.
DATA_UPLOAD_MAX_NUMBER_FILES = 200
# The largest artifact takes 9 MB as JSON, when every character is escaped.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20

DEBUG = False
# `home.prepare` puts the stored key here before anything is signed.
SECRET_KEY = secrets.token_urlsafe(50)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *ECOLINK_PUBLIC_HOSTS]
ROOT_URLCONF = "ecolink_site.urls"
APPEND_SLASH = False

INSTALLED_APPS = [
    "ecolink_site",
    "dsh_bridge",
    "injections",
    "artifacts",
    "memories",
    "unfold.apps.BasicAppConfig",
    # Admin pages are discovered with the URLs, so that the command line never loads them.
    "ecolink_site.admin.apps.LazyAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "ecolink_site.access.cookies.SecretPathSessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES = {"default": environment.database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Cookies ignore ports, so Django's default names would clash with other local projects.
SESSION_COOKIE_NAME = "ecolink_owner"
CSRF_COOKIE_NAME = "ecolink_csrf"
LANGUAGE_COOKIE_NAME = "ecolink_language"
MESSAGE_STORAGE = "ecolink_site.access.cookies.MessageCookie"
SESSION_COOKIE_AGE = LANGUAGE_COOKIE_AGE = 90 * 86400
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = bool(ECOLINK_PUBLIC_HOSTS)
CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in ECOLINK_PUBLIC_HOSTS]
LOGIN_URL = "admin:login"

LANGUAGES = [("zh-hans", "简体中文"), ("en", "English")]
LANGUAGE_CODE = environment.language()
# One catalog for every app. Named here so that `makemessages` writes to it.
LOCALE_PATHS = [Path(__file__).parent / "locale"]
TIME_ZONE = tzlocal.get_localzone_name() or "UTC"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
# Look files up when asked, rather than walk every app's folder at each start.
WHITENOISE_AUTOREFRESH = True
WHITENOISE_ALLOW_ALL_ORIGINS = False

CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels.layers.InMemoryChannelLayer",
        # By default a listener is silently dropped after a day, and DSH stays open for longer.
        "CONFIG": {"group_expiry": 365 * 86400},
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["ecolink_site.access.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["ecolink_site.access.authentication.CallerMayCall"],
    "DEFAULT_PARSER_CLASSES": ["ecolink_site.api.formats.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["ecolink_site.api.formats.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "ecolink_site.api.formats.AlwaysJSON",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "ecolink_site.api.schema.Schema",
    "EXCEPTION_HANDLER": "ecolink_site.api.errors.handle",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Ecolink",
    "VERSION": __version__,
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_PATCH": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
}

# Errors only: a warning about a refused request would log its path, which may be a sign-in link.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
