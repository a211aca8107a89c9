"""The one settings file. Everything that differs between installations comes from the environment."""

import os
import re
from importlib.metadata import distribution
from importlib.util import find_spec
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import dj_database_url
from csp.constants import NONE, SELF, UNSAFE_INLINE
from django.core.exceptions import ImproperlyConfigured

from finaudit.home import SHORTEST_KEY, data_folder, secret_key

env = os.environ.get


def number(name: str, default: int) -> int:
    text = env(name) or str(default)
    if not text.isdecimal() or not int(text):
        raise ImproperlyConfigured(f"{name} must be a whole number above zero.")
    return int(text)


def address(name: str, *schemes: str) -> str:
    text = env(name, "").strip()
    if text and not text.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise ImproperlyConfigured(f"{name} must begin with {' or '.join(f'{s}://' for s in schemes)}.")
    return text


PACKAGE = Path(__file__).resolve().parent
HOME = data_folder()
SECRET_KEY = secret_key(HOME)
if len(SECRET_KEY) < SHORTEST_KEY:
    raise ImproperlyConfigured(f"The secret key needs {SHORTEST_KEY} characters. Try `openssl rand -hex 32`.")
DEBUG = env("FINAUDIT_DEBUG") == "1"

# The address that users type. Links in emails and on the command line begin with it.
SITE_URL = address("FINAUDIT_URL", "https", "http").rstrip("/") or "http://127.0.0.1:8000"
if not (site := re.fullmatch(r"https?://(?P<host>[\w.-]+|\[[\da-fA-F:]+\])(:\d+)?", SITE_URL)):
    raise ImproperlyConfigured(
        "FINAUDIT_URL must name a host and no path, such as https://audit.example.com."
    )
ALLOWED_HOSTS = [site["host"], "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]

INSTALLED_APPS = [
    "finaudit.web",
    "finaudit.accounts",
    "finaudit.trail",
    "finaudit.jobs",
    "finaudit.portfolios",
    "finaudit.risk",
    "finaudit.peers",
    "finaudit.people",
    "finaudit.cases",
    "finaudit.ledger",
    "finaudit.trial_balances",
    "finaudit.audits",
    "finaudit.parties",
    "finaudit.reports",
    "finaudit.erasure",
    "finaudit.api",
    "finaudit.operations",
    "finaudit.demo",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "heroicons",
]

MIDDLEWARE = [
    "finaudit.operations.middleware.OperationsMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "finaudit.accounts.middleware.SessionRulesMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "finaudit.accounts.resending.SendOnceMiddleware",
    "finaudit.people.viewing.PersonViewMiddleware",
    "finaudit.web.errors.UserErrorMiddleware",
]

ROOT_URLCONF = "finaudit.urls"
WSGI_APPLICATION = "finaudit.wsgi.application"

# Pages

FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the checkout's top-level templates inside the package.
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["finaudit.web.templatetags.ui", "heroicons.templatetags.heroicons"],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE / "static", ("plotly", distribution("plotly").locate_file("plotly/package_data"))]
WHITENOISE_USE_FINDERS = True  # served from the installed packages, so there is no collectstatic step

LANGUAGE_CODE = "en-gb"
RETENTION_YEARS = number("FINAUDIT_RETENTION_YEARS", 7)
TIME_ZONE = env("FINAUDIT_TIME_ZONE") or "UTC"
try:
    ZoneInfo(TIME_ZONE)
except (KeyError, ValueError):
    raise ImproperlyConfigured("FINAUDIT_TIME_ZONE must name a zone, such as Europe/London.") from None

# Data

DATABASES: dict[str, Any] = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": str(HOME / "finaudit.sqlite3")}
}
if DATABASE_URL := address("DATABASE_URL", "postgresql", "postgres", "sqlite"):
    try:
        DATABASES["default"] = dj_database_url.parse(DATABASE_URL)
    except ValueError:
        raise ImproperlyConfigured("DATABASE_URL cannot be read. Percent-encode its password.") from None
    if not (DATABASES["default"]["NAME"] or "service" in DATABASES["default"].get("OPTIONS", {})):
        raise ImproperlyConfigured("DATABASE_URL must end with the name of the database, such as /finaudit.")
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that later wants to write fails at once; an immediate one waits its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000;"
        "PRAGMA journal_size_limit=67108864; PRAGMA secure_delete=ON",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = HOME / "files"
STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "finaudit.operations.folder.Folder"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if S3_BUCKET := env("S3_BUCKET", ""):
    if not find_spec("storages") or not find_spec("boto3"):
        raise ImproperlyConfigured("S3_BUCKET needs the s3 extra. In the checkout: pip install '.[s3]'.")
    STORAGES["default"] = {
        "BACKEND": "finaudit.operations.bucket.Bucket",
        "OPTIONS": {
            "bucket_name": S3_BUCKET,
            "location": env("S3_PREFIX", "").strip("/"),
            "endpoint_url": address("S3_ENDPOINT_URL", "https", "http") or None,
            "region_name": env("S3_REGION") or None,
        },
    }
FILES_PLACE = f"the S3 bucket {S3_BUCKET}" if S3_BUCKET else str(MEDIA_ROOT)
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # an import's preview posts a role for each column

# Jobs

REDIS_URL = address("REDIS_URL", "redis", "rediss")
BROKER_FILE = HOME / "broker.sqlite3"
if REDIS_URL:
    if not re.fullmatch(r"\w+://([^/?#]*@)?([\w.-]*|\[[\da-fA-F:]+\])(:\d+)?(/\d*)?(\?.*)?", REDIS_URL):
        raise ImproperlyConfigured(
            "REDIS_URL must look like redis://host:6379/0, with any password percent-encoded."
        )
    CELERY_BROKER_URL = REDIS_URL
    if REDIS_URL.startswith("rediss:"):  # kombu checks no certificate unless told to
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}
    CELERY_TASK_ACKS_LATE = True  # with a prefetch of one, a busy worker leaves wake-ups to idle ones
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
    WAKE_UP_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}
else:
    CELERY_BROKER_URL = f"sqla+sqlite:///{BROKER_FILE}"
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0  # on a polled broker, a full prefetch stalls for two seconds
    WAKE_UP_TRANSPORT_OPTIONS = {"max_retries": 0}
CELERY_ACCEPT_CONTENT = ["json"]
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

# Email is optional: without a server, invitations and password resets go by link.

EMAIL_HOST = env("EMAIL_HOST", "")
EMAIL_PORT = number("EMAIL_PORT", 587)
EMAIL_HOST_USER = env("EMAIL_USER", "")
EMAIL_HOST_PASSWORD = env("EMAIL_PASSWORD", "")
EMAIL_USE_SSL = EMAIL_PORT == 465
EMAIL_USE_TLS = not EMAIL_USE_SSL and env("EMAIL_TLS") != "0"
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env("EMAIL_FROM") or f"finaudit@{site['host']}"

# Sign-in

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_LOGOUT_REDIRECT_URL = LOGIN_URL
ACCOUNT_ADAPTER = "finaudit.accounts.adapters.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "finaudit.accounts.forms.SignInForm",
    "change_password": "finaudit.accounts.forms.ChangePasswordForm",
}
# A whole office signs in from one address at nine o'clock, so the tight limit is on failures.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip", "login_failed": "30/m/ip,5/5m/key"}
CACHES = {"default": {"BACKEND": "finaudit.accounts.cache.JsonCache"}}

_VALIDATORS = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator", "OPTIONS": {"user_attributes": ["email"]}},
    {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATORS}.NumericPasswordValidator"},
]

SESSION_COOKIE_AGE = 60 * number("FINAUDIT_IDLE_MINUTES", 60)
SESSION_EXPIRE_AT_BROWSER_CLOSE = True

MFA_ADAPTER = "finaudit.accounts.adapters.TotpAdapter"
MFA_TOTP_ISSUER = "FinAudit"
MFA_TOTP_TOLERANCE = 1  # a code typed as it rolls over still counts

OIDC_URL = address("OIDC_URL", "https", "http").rstrip("/")
OIDC_TRUST_EMAIL = env("OIDC_TRUST_EMAIL") == "1"
OIDC_APP = {
    "provider_id": "sso",
    "name": env("OIDC_NAME", "single sign-on"),
    "client_id": env("OIDC_CLIENT_ID", ""),
    "secret": env("OIDC_CLIENT_SECRET", ""),
    "settings": {"server_url": OIDC_URL, "oauth_pkce_enabled": True},
}
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [OIDC_APP] if OIDC_URL else []}}
SOCIALACCOUNT_ADAPTER = "finaudit.accounts.adapters.SingleSignOnAdapter"
SOCIALACCOUNT_LOGIN_ON_GET = True  # the content policy lets no form lead to another site

# API

API_CALLS_PER_MINUTE = number("FINAUDIT_API_RATE", 3000)
try:
    WEBHOOK_NETWORKS = [ip_network(n) for n in env("FINAUDIT_WEBHOOK_ALLOW", "").replace(",", " ").split()]
except ValueError:
    raise ImproperlyConfigured("FINAUDIT_WEBHOOK_ALLOW must list networks, such as 10.1.0.0/16.") from None
REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema", "URL_FORMAT_OVERRIDE": None}
SPECTACULAR_SETTINGS = {
    "TITLE": "FinAudit",
    "VERSION": "1",
    "DESCRIPTION": "Make a token under [API tokens](/profile/tokens/), choose **Authorize** and paste it. "
    "A program sends it as `Authorization: Bearer TOKEN`.",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
}

# Security

HTTPS = SITE_URL.startswith("https:")
PROXY_ADDRESS = env("FINAUDIT_PROXY", "127.0.0.1")  # whose X-Forwarded-For is believed, under HTTPS
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
SILENCED_SYSTEM_CHECKS = [
    "security.W005",
    "security.W021",
]  # subdomains and preloading are the firm's to claim

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # Plotly styles its charts inline
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

LOG_LEVEL = (env("FINAUDIT_LOG_LEVEL") or ("info" if DATABASE_URL else "warning")).upper()
if LOG_LEVEL not in ("INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured("FINAUDIT_LOG_LEVEL must be info, warning or error.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "finaudit.operations.logs.JsonFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json", "level": LOG_LEVEL}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "finaudit": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "ERROR"},  # a refused request is no news
        "waitress.queue": {"level": "ERROR"},
    },
}
