# A team's deployment on one machine. docs/deployment.md says how to start it.
name: terrasift

x-role: &role
  build: .
  image: terrasift
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://terrasift:${POSTGRES_PASSWORD:?}@postgres/terrasift
    REDIS_URL: redis://redis
    TERRASIFT_STORAGE: /storage
    TERRASIFT_SECRET_KEY: ${TERRASIFT_SECRET_KEY:?}
    TERRASIFT_URL: ${TERRASIFT_URL:-http://localhost:8000}
    TERRASIFT_METRICS_TOKEN: ${TERRASIFT_METRICS_TOKEN:-}
    TERRASIFT_LOG: json
  volumes:
    - storage:/storage
    - models:/models
    - ${IMAGERY:?}:/imagery:ro
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *role
    command: web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]

  jobs:
    <<: *role
    command: worker jobs

  scoring:
    <<: *role
    command: worker scoring

  encoding:
    <<: *role
    profiles: [cpu]
    command: worker encoding training

  encoding-on-gpu:
    <<: *role
    profiles: [gpu]
    command: worker encoding training
    gpus: all

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: terrasift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U terrasift
      interval: 5s

  redis:
    image: redis:8
    restart: unless-stopped
    command: redis-server --save ""

volumes:
  models:
  postgres:
  storage:
