# Web, worker, PostgreSQL and Redis. Put POSTGRES_PASSWORD and other settings in .env; see docs/deploying.md.
x-surveyapp: &surveyapp
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    SURVEYAPP_DATA_DIR: /data  # the volume, whatever .env says
    DATABASE_URL: ${DATABASE_URL:-postgres://surveyapp@postgres:5432/surveyapp}
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    CELERY_BROKER_URL: ${CELERY_BROKER_URL:-redis://redis:6379/0}
    SURVEYAPP_URL: ${SURVEYAPP_URL:-}
    EMAIL_URL: ${EMAIL_URL:-}
    EMAIL_FROM: ${EMAIL_FROM:-}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *surveyapp
    command: [surveyapp, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
  worker:
    <<: *surveyapp
    command: [surveyapp, worker]
    stop_grace_period: 1m
    cpu_shares: 128  # of the usual 1024: people come before jobs
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: surveyapp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, surveyapp]
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    # Redis holds nothing that matters: jobs are rows in PostgreSQL.
    command: [redis-server, --save, ""]

volumes:
  data:
  postgres:
