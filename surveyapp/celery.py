"""The Celery application. The Job row is the record, so the broker’s messages may be lost or doubled."""

import os
import ssl

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "surveyapp.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks would import every page into every worker

QUEUE = "surveyapp"

app = Celery("surveyapp", broker=settings.BROKER_URL or "memory://", include=["surveyapp.worker.tasks"])
app.conf.update(
    task_default_queue=QUEUE,
    task_ignore_result=True,
    # Acknowledging late keeps a busy worker from reserving a job that an idle one could do.
    task_acks_late=bool(settings.BROKER_URL),
    task_reject_on_worker_lost=True,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options=(
        {"socket_timeout": 10, "socket_connect_timeout": 5} if settings.BROKER_URL else {"polling_interval": 0.05}
    ),
    worker_prefetch_multiplier=1 if settings.BROKER_URL else 0,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_max_memory_per_child=400_000,  # KiB; checked between jobs
)
if settings.BROKER_URL.lower().startswith("rediss:"):
    # Left alone, Kombu accepts any certificate. Options in the URL replace these; redis-py then verifies by default.
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
app.set_default()
