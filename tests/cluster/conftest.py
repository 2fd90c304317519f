"""`make test-cluster` runs these on the cluster that KUBECONFIG names, in each mode in turn."""

import os
import secrets
from dataclasses import replace

import pytest

from cluster.release import Release, bundled_model


def pytest_configure(config):
    config.addinivalue_line("markers", "essential: the cluster tests that CI has time for")


@pytest.fixture(scope="session", params=["plain", "ray"])
def installed(request, tmp_path_factory):
    image = os.environ.get("DAYLOOM_TEST_IMAGE")
    if not image:
        pytest.skip("this needs a cluster; run `make test-cluster`")
    release = Release(image, tmp_path_factory.mktemp("operator"), on_ray=request.param == "ray")
    if release.on_ray and not release.has_operator():
        assert not os.environ.get("DAYLOOM_TEST_REQUIRE_TOOLS"), "the KubeRay operator is missing"
        pytest.skip("the cluster has no KubeRay operator")
    # This fails where the namespace exists, so a real deployment is neither changed nor removed.
    release.kubectl("create", "namespace", "dayloom")
    try:
        release.install()
        yield release
    except BaseException:
        print(release.describe())
        raise
    finally:
        release.remove()


@pytest.fixture
def release(installed, request):
    failures_before = request.session.testsfailed
    yield installed
    if request.session.testsfailed > failures_before:
        print(installed.describe())


@pytest.fixture
def new_model():
    """The bundled segmentation model, under a version of its own."""
    return replace(bundled_model(), version=f"v{secrets.token_hex(3)}")
