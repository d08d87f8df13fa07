"""A stand-in for starting Python, which forks a process that has the libraries loaded already.

    python forking.py SOCKET                    serves, until its standard input ends
    python -IS forking.py SOCKET PROGRAM ...    runs `monograde` or a script, with these arguments

Each program gets a process of its own, with the caller's streams, folder and exit status. It has
the server's environment. The server opens no table, since Polars cannot be used on both sides of a
fork.
"""

import os
import socket
import sys


def call(address, words):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(
            server, [os.fsencode("\0".join([os.path.realpath("."), *words]))], [0, 1, 2]
        )
        return server.recv(1)[0]


def load():
    import gc
    import pkgutil
    from importlib import import_module

    import monograde
    from monograde.project.warm_up import warm_up

    for module in pkgutil.walk_packages(monograde.__path__, "monograde."):
        import_module(module.name)
    warm_up()
    gc.freeze()


def forked(address):
    """Serve. This returns only in a fork, with the words that it is to run."""
    import select

    listener = socket.create_server(address, family=socket.AF_UNIX)
    print("ready", flush=True)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as caller:
            if os.fork():
                continue
            message, streams, *_ = socket.recv_fds(caller, 1 << 16, 3)
            if program := os.fork():
                caller.send(bytes([os.waitstatus_to_exitcode(os.waitpid(program, 0)[1]) % 256]))
                os._exit(0)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        folder, *words = os.fsdecode(message).split("\0")
        os.chdir(folder)
        return words
    sys.exit()


def run(words):
    import runpy

    from monograde.cli import main

    sys.argv = words
    if words[0] == "monograde":
        main()
    else:
        runpy.run_path(words[0], run_name="__main__")


if __name__ == "__main__":
    address, *words = sys.argv[1:]
    if words:
        sys.exit(call(address, words))
    load()
    run(forked(address))
