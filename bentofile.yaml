service: dayloom.serving.bento:Dayloom
name: dayloom
# The Bento holds Dayloom as a wheel, which `make bento` builds first.
include: [constraints.txt]
python:
  wheels: [dist/dayloom-0.1.0-py3-none-any.whl]
  packages: # The extras llm, storage and journal.
    [openai, pyarrow, alembic, "psycopg[binary]", sqlalchemy, zstandard]
  lock_packages: false
envs:
  - {name: BENTOML_DO_NOT_TRACK, value: "True"}
  - {name: NUMBA_CACHE_DIR, value: /tmp/numba}
