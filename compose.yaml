# FinAudit on PostgreSQL and Redis, behind a TLS proxy. See docs/run-a-server.md for the .env file that it needs.
name: finaudit

x-finaudit: &finaudit
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://finaudit:${POSTGRES_PASSWORD:?Set it in .env}@postgresql/finaudit
    REDIS_URL: redis://redis:6379/0
    FINAUDIT_URL: https://${FINAUDIT_HOST:?Set it in .env}
    FINAUDIT_SECRET_KEY: ${FINAUDIT_SECRET_KEY:?Set it in .env}
    FINAUDIT_PROXY: "*" # no port of the web server is published, so only the proxy reaches it
  env_file: .env
  volumes:
    - data:/data
  depends_on:
    postgresql:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *finaudit
    command: [web, --host, 0.0.0.0]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/ready')"]
      start_period: 2m

  worker:
    <<: *finaudit
    command: [worker]

  scheduler:
    <<: *finaudit
    command: [scheduler]

  proxy:
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${FINAUDIT_HOST}", --to, "web:8000"]
    ports: ["80:80", "443:443"]
    volumes:
      - certificates:/data

  postgresql:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    # By default it logs each statement that fails, with the client's figures in it.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: finaudit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, finaudit]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # it holds only wake-ups

volumes:
  certificates:
  data:
  database:
