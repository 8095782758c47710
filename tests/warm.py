"""A Python that has already imported the libraries, which is most of what a tiny job costs.

`warm.py serve SOCKET` imports them and waits. `warm.py SOCKET ARGUMENTS` then stands in for
`python ARGUMENTS`: a fork of the server runs them, with the caller's folder, environment and
streams. The server keeps none of relatum, so each fork loads that from the disk as it is.
"""

import marshal
import os
import socket
import sys

LIBRARIES = """
    arviz_stats.base bs4 colorspacious fontTools.subset jinja2
    matplotlib.backends.backend_agg
    matplotlib.backends.backend_pdf matplotlib.figure numba openpyxl pandas pydantic.fields
    pydantic.main scipy.integrate scipy.stats smart_open snakemake.api snakemake.cli
    snakemake.executors.local
"""


def ask(address, arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))  # noqa: PTH109
        server.shutdown(socket.SHUT_WR)
        return (server.recv(1) or b"\1")[0]


def warm_up():
    """Libraries load more of themselves, and fill caches, when they are first used."""
    import importlib
    import inspect
    import io

    for name in LIBRARIES.split():
        importlib.import_module(name)
    sys.modules["numba"].njit(lambda: 0)()
    sys.modules["snakemake.cli"].get_argument_parser()
    sys.modules["pandas"].read_csv(io.StringIO("a,b\nx,1")).groupby("a").mean().to_csv()
    figure = sys.modules["matplotlib.figure"].Figure(layout="constrained")
    figure.subplots().plot([0, 1])
    with sys.modules["matplotlib"].rc_context({"pdf.fonttype": 42}):
        for kind in ("png", "pdf"):
            figure.savefig(io.BytesIO(), format=kind)
    inspect.getmodule(inspect.currentframe())  # pydantic has it look up every module's real path


def serve(address):
    """Returns only in a fork, with its caller. The server ends when its standard input does."""
    import contextlib
    import gc
    import select

    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen()
    gc.disable()
    warm_up()
    gc.freeze()
    gc.enable()
    print("ready", flush=True)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        caller, _ = listener.accept()
        if not os.fork():
            listener.close()
            return caller
        caller.close()
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:  # so that `time` counts the forks
            pass
    os._exit(0)


def run_for(caller):
    import runpy

    for number, stream in enumerate(socket.recv_fds(caller, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    arguments, folder, environment = marshal.loads(caller.makefile("rb").read())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.modules["numba"].config.reload_config()
    if arguments[0] == "-m":
        sys.argv, sys.path[0] = arguments[1:], folder
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[0] = arguments, os.path.dirname(arguments[0])  # noqa: PTH120
        runpy.run_path(arguments[0], run_name="__main__")


def main(address):
    import atexit

    def leave():
        """The last of the exit handlers. It skips the slow teardown of the libraries."""
        sys.stdout.flush()
        sys.stderr.flush()
        caller.send(bytes([status]))
        os._exit(status)

    atexit.register(leave)
    caller, status = serve(address), 1
    try:
        run_for(caller)
        status = 0
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        raise


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        main(sys.argv[2])
    else:
        sys.exit(ask(sys.argv[1], sys.argv[2:]))
