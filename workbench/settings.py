"""One set of settings for every size of installation. docs/configuration.md lists the variables."""

import gc
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from workbench.home import open_home

env = environ.Env()

HOME = open_home()
PACKAGE = Path(__file__).parent
# A wheel carries templates/, static/ and locale/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
ENCODER = env.str("TERRASIFT_ENCODER", default="") or "google/siglip2-base-patch16-256"
POOL_SIZE = env.int("TERRASIFT_POOL_SIZE", default=8192)
EXACT_UP_TO = env.int("TERRASIFT_EXACT_UP_TO", default=50_000)
GRID_SIDE = env.int("TERRASIFT_GRID_SIDE", default=4)
OTHER_NAMES = env.str("TERRASIFT_HOSTS", default="").replace(",", " ").split()
REDIS_URL = env.str("REDIS_URL", default="")
STORAGE_URL = env.str("TERRASIFT_STORAGE", default="")
SITE_URL = env.str("TERRASIFT_URL", default="").rstrip("/")
METRICS_TOKEN = env.str("TERRASIFT_METRICS_TOKEN", default="")
REQUESTS_A_MINUTE = env.int("TERRASIFT_REQUESTS_A_MINUTE", default=12_000)
ASKS_FOR_SCORING = False  # The commands `web` and `worker` set it, in a process that is to have no model.

DEBUG = False
GIVEN_SECRET = env.str("TERRASIFT_SECRET_KEY", default="")
SECRET_KEY = GIVEN_SECRET or (HOME / "secret_key").read_text()
site = urlsplit(SITE_URL)
if SITE_URL and not (site.scheme in ("http", "https") and site.hostname and not site.path):
    raise SystemExit("TERRASIFT_URL is an address with no path, such as https://terrasift.example.org.")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *OTHER_NAMES, *filter(None, [site.hostname])]
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []
IS_BEHIND_TLS = site.scheme == "https"
if IS_BEHIND_TLS:
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS, SECURE_HSTS_PRELOAD = 30 * 24 * 3600, True, True
    SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = site.netloc, ["^(healthz|readyz|metrics)$"]
ROOT_URLCONF = "workbench.urls"
TIME_ZONE = "UTC"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "中文")]
LOCALE_PATHS = [ASSETS / "locale"]
FORMAT_MODULE_PATH = "workbench.formats"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django_htmx",
    "leaflet",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "workbench.projects",
    "workbench.jobs",
    "workbench.catalog",
    "workbench.maps",
    "workbench.scales",
    "workbench.tables",
    "workbench.thesaurus",
    "workbench.reports",
    "workbench.pairs",
    "workbench.versions",
    "workbench.search",
    "workbench.annotation",
    "workbench.proposals",
    "workbench.classes",
    "workbench.review",
    "workbench.teaching",
    "workbench.audits",
    "workbench.captions",
    "workbench.captioning",
    "workbench.assigning",
    "workbench.changemaps",
    "workbench.training",
    "workbench.dashboard",
    "workbench.reencoding",
    "workbench.imports",
    "workbench.exports",
    "workbench.operations",
]

MIDDLEWARE = [
    "workbench.operations.metrics.Measures",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "workbench.projects.languages.SpeaksTheirLanguage",
    "workbench.middleware.Guards",
    "workbench.middleware.LimitsRate",
    "workbench.middleware.AddsSlash",
    "django.middleware.csrf.CsrfViewMiddleware",
    "workbench.projects.changes.NamesWhoActs",
    "workbench.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "workbench.middleware.ShowRefusals",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "terrasift.sqlite3"}
if env.str("DATABASE_URL", default=""):
    database = env.db_url("DATABASE_URL")
if database["ENGINE"].endswith("sqlite3"):
    # A writer takes the lock as it begins, so that it waits its turn and never fails halfway.
    # FULL, because a vote that was acknowledged must outlive a power cut.
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    database["OPTIONS"] = {"connect_timeout": 10, **database.get("OPTIONS", {})}
DATABASES = {"default": {**database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

shared: dict[str, Any] = {"BACKEND": "workbench.storage.SharedFolder", "OPTIONS": {"location": STORAGE_URL}}
if STORAGE_URL.startswith("s3://"):
    bucket, _, prefix = STORAGE_URL.removeprefix("s3://").partition("/")
    where = {"bucket_name": bucket, "location": prefix.strip("/")}
    shared = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {**where, "max_memory_size": 2**25}}
elif STORAGE_URL and (not Path(STORAGE_URL).is_absolute() or Path(STORAGE_URL).resolve() == HOME):
    raise SystemExit("TERRASIFT_STORAGE is s3://BUCKET/PREFIX, or the full path of a folder other than the home.")
STORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}, "shared": shared}

AUTH_USER_MODEL = "projects.Person"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
# Cookies are shared by every port of a host, so the usual names would clash with other local tools.
SESSION_COOKIE_NAME = "terrasift_session"
SESSION_COOKIE_AGE = LANGUAGE_COOKIE_AGE = 90 * 24 * 3600
LANGUAGE_COOKIE_NAME = "terrasift_language"
CSRF_COOKIE_NAME = "terrasift_csrf"
CSRF_FAILURE_VIEW = "workbench.errors.stale_form"

MAX_UPLOAD_BYTES = 8 * 2**30
DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 200

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "workbench.projects.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_PAGINATION_CLASS": "workbench.paging.Cursor",
    "EXCEPTION_HANDLER": "workbench.errors.api_error",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Terrasift",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. Your account page makes tokens.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    # The page draws only the routes in view, so the browser's own search misses the rest.
    "SWAGGER_UI_SETTINGS": {"filter": True, "deepLinking": True, "validatorUrl": None},
    "ENUM_NAME_OVERRIDES": {
        "RoleEnum": "workbench.projects.models.Role",
        "ColumnRoleEnum": "retrieval.tables.roles.ROLES",
        "VerdictEnum": "workbench.annotation.models.Verdict",
        "QueryStateEnum": ["open", "paused", "closed"],
        "MapKindEnum": ["geojson", "geotiff"],
        "TableKindEnum": ["files", "zones", "observations"],
        "SourceEnum": ["annotator", "consensus", "expert", "model"],
        "RulingEnum": ["yes", "no"],
    },
}

BROKER_FOLDER = HOME / "broker"
if REDIS_URL:
    CELERY_BROKER_URL = CELERY_RESULT_BACKEND = REDIS_URL
    # A request must not hang on a broker that is away. A worker waits for it, and the sweeper sends jobs again.
    briefly = {"max_retries": 1, "interval_start": 0.1}
    CELERY_TASK_PUBLISH_RETRY_POLICY, CELERY_RESULT_BACKEND_TRANSPORT_OPTIONS = briefly, {"retry_policy": briefly}
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"socket_connect_timeout": 2}
    CELERY_REDIS_SOCKET_CONNECT_TIMEOUT, CELERY_BROKER_CONNECTION_MAX_RETRIES, CELERY_RESULT_EXPIRES = 2, None, 120
else:
    CELERY_BROKER_URL = "filesystem://"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(BROKER_FOLDER),
        "data_folder_out": str(BROKER_FOLDER),
        "control_folder": str(BROKER_FOLDER),
        "polling_interval": 0.1,
    }
    BROKER_FOLDER.mkdir(exist_ok=True)
CELERY_TASK_DEFAULT_QUEUE = "jobs"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_DB_REUSE_MAX = 10_000  # tasks. Otherwise each would connect anew
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False

LOGS_JSON = env.str("TERRASIFT_LOG", default="").lower() == "json"
LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"links": {"()": "workbench.logs.WithoutLinks"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "json" if LOGS_JSON else "plain",
            "filters": ["links"],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        name: {"level": "ERROR"} for name in ("django", "waitress.queue", "kombu.connection", "PIL", "rasterio")
    },
}
if LOGS_JSON:
    fields = {"format": "%(levelname)s %(name)s %(message)s", "timestamp": True}
    LOGGING["formatters"]["json"] = {"()": "pythonjsonlogger.json.JsonFormatter", **fields}
    LOGGING["loggers"]["workbench"] = {"level": "INFO"}

# Requests already run side by side. BLAS threads on top of that spin against each other and against the encoder.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# At the usual threshold, each batch of rows sets off collections that walk the whole batch again.
gc.set_threshold(50_000)
