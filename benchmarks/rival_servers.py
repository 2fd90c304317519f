"""Dayloom's own handler behind each rival server: `python rival_servers.py NAME PORT`."""

import asyncio
import os
import sys
import time
from functools import cache

METHODS = {"segmentation": "Segment", "next-app": "PredictNextApp"}


@cache
def _host(plugin):
    from dayloom.models import store
    from dayloom.runtime import registry
    from dayloom.runtime.hosting import Host

    manifest = registry.load(f"dayloom_{plugin.replace('-', '_')}:PLUGIN")
    return Host(manifest, store.bundled(manifest))


def handle(plugin, payload):
    from dayloom.runtime.hosting import Call

    outcome = _host(plugin).answer([Call(METHODS[plugin], payload)])[0].outcome
    if not isinstance(outcome, bytes):
        raise outcome
    return outcome


def bare(port):
    import grpc
    import uvloop

    def handler(plugin):
        async def answer(payload, _):
            return handle(plugin, payload)

        return grpc.unary_unary_rpc_method_handler(answer)

    async def serve():
        server = grpc.aio.server()
        methods = {plugin: handler(plugin) for plugin in METHODS}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("bare", methods)])
        server.add_insecure_port(f"127.0.0.1:{port}")
        await server.start()
        await server.wait_for_termination()

    uvloop.run(serve())


def add_services(servicer, server):
    """What generated code would do, but leaving the messages as bytes, to Ray's advantage."""
    import grpc

    names = ("segmentation", "next_app")
    methods = {name: grpc.unary_unary_rpc_method_handler(getattr(servicer, name)) for name in names}
    server.add_generic_rpc_handlers((grpc.method_handlers_generic_handler("ray.Plugins", methods),))


class Raw(bytes):
    def SerializeToString(self):
        return bytes(self)


def ray_serve(port):
    import ray
    from ray import serve
    from ray._private.node import Node

    Node.start_api_server = lambda *_, **__: None

    @serve.deployment(max_ongoing_requests=100, logging_config={"enable_access_log": False})
    class Plugins:
        async def segmentation(self, payload):
            return Raw(handle("segmentation", payload))

        async def next_app(self, payload):
            return Raw(handle("next-app", payload))

    ray.init(include_dashboard=False, log_to_driver=False)
    grpc_options = {"port": port, "grpc_servicer_functions": ["rival_servers.add_services"]}
    serve.start(
        grpc_options=grpc_options,
        http_options={"port": port + 1},
        logging_config={"enable_access_log": False},
    )
    serve.run(Plugins.bind())
    time.sleep(3_600)


def mlserver(port):
    import uvloop
    from mlserver import MLServer, ModelSettings, Settings

    settings = Settings(
        host="127.0.0.1",
        grpc_port=port,
        http_port=port + 1,
        parallel_workers=int(os.environ["RIVAL_MLSERVER_WORKERS"]),
        debug=False,
        metrics_endpoint=None,
    )
    models = [ModelSettings(name=name, implementation="rival_servers.Plugin") for name in METHODS]

    async def serve():
        await MLServer(settings).start(models)
        await asyncio.sleep(0)

    uvloop.run(serve())


if os.environ.get("RIVAL_MLSERVER_WORKERS"):
    from mlserver import MLModel
    from mlserver.types import InferenceResponse, ResponseOutput

    class Plugin(MLModel):
        async def predict(self, payload):
            answer = handle(self.name, payload.inputs[0].data[0])
            output = ResponseOutput(name="out", shape=[1], datatype="BYTES", data=[answer])
            return InferenceResponse(model_name=self.name, outputs=[output])


if os.environ.get("RIVAL_BENTO_WORKERS"):
    import bentoml
    from starlette.applications import Starlette
    from starlette.responses import Response

    # A mounted route takes raw bytes, which spares BentoML its JSON and validation.
    async def _route(request):
        return Response(handle(request.path_params["plugin"], await request.body()))

    _app = Starlette()
    _app.add_route("/plugins/{plugin}", _route, ["POST"])

    @bentoml.asgi_app(_app)
    @bentoml.service(
        workers=int(os.environ["RIVAL_BENTO_WORKERS"]),
        metrics={"enabled": False},
        logging={"access": {"enabled": False}},
    )
    class Bento:
        pass


if __name__ == "__main__":
    import rival_servers  # Under this name, other processes can import what it defines.

    getattr(rival_servers, sys.argv[1])(int(sys.argv[2]))
