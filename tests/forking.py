"""A stand-in for starting Python, which forks a process that has the libraries loaded already.

    python -m tests.forking SOCKET FITS_FOLDER     serves, until its standard input ends
    python -IS forking.py SOCKET call PROGRAM ...  runs `monograde` or a script, with its arguments

Each program gets a process of its own, with the caller's streams, folder and exit status, and the
server's environment. The server opens no table, since Polars cannot be used on both sides of a
fork. Imports stand where they are needed, so that a call starts at once.
"""

import os
import socket
import sys


def call(address, words):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        message = os.fsencode("\0".join([os.path.realpath("."), *words]))
        socket.send_fds(server, [message], [0, 1, 2])
        return server.recv(1)[0]


def serve(address, fits_folder):
    import gc
    import multiprocessing
    import pkgutil
    from importlib import import_module
    from select import select

    import monograde
    from monograde.project.warm_up import warm_up
    from tests.sharing import shared_fits

    for module in pkgutil.walk_packages(monograde.__path__, "monograde."):
        import_module(module.name)
    warm_up()
    gc.freeze()
    with shared_fits(fits_folder), socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while sys.stdin not in select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as caller:
                if os.fork() == 0:  # one fork waits for the other, so a program may call again
                    order = socket.recv_fds(caller, 1 << 16, 3)[:2]
                    program = multiprocessing.get_context("fork").Process(target=run, args=order)
                    program.start()
                    program.join()
                    caller.send(bytes([program.exitcode % 256]))
                    os._exit(0)


def run(message, streams):
    import runpy

    from monograde.cli import main

    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    sys.stdin = os.fdopen(0, closefd=False)
    folder, *sys.argv = os.fsdecode(message).split("\0")
    os.chdir(folder)
    sys.path[0] = folder  # in place of the repository
    if sys.argv[0] == "monograde":
        main()
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    address, *words = sys.argv[1:]
    sys.exit(call(address, words[1:]) if words[0] == "call" else serve(address, *words))
