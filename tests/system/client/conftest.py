from api.conftest import nothing_is_made, run, running, service  # noqa: F401
