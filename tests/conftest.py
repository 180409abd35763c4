import gc
import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The providers' SDKs make so many objects on import that each full collection would take a second."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(50_000, 10, 10)
        gc.enable()


def pytest_sessionfinish():
    """pytest then collects five times over, and this spares it the tasks that were kept."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _own_spent_secrets_criteria_and_indexes(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("config"))


@pytest.fixture(autouse=True, scope="session")
def _one_folder_of_tasks_for_all_workers(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    os.environ["AER_TEST_TASKS"] = str(own if worker_id == "master" else own.parent)
