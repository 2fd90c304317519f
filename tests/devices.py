"""For tests of code that runs on a GPU."""

import pytest


def torch_with_a_gpu():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return torch


def on_one_device():
    """Within this, mixing devices fails as it does on a GPU. So `meta` can stand in for one."""
    import torch

    class OnOneDevice(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            kwargs = kwargs or {}
            given = []
            for argument in (*args, *kwargs.values()):
                given += argument if isinstance(argument, list | tuple) else [argument]
            devices = {each.device for each in given if isinstance(each, torch.Tensor)}
            assert len(devices) <= 1 or function is torch.Tensor.to, function
            return function(*args, **kwargs)

    return OnOneDevice()
