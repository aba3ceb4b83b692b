"""`python windows.py ARGUMENTS` is `ridgelatch` with what Windows lacks taken out of Python."""

import errno
import os
import select
import signal
import stat
import subprocess
import sys
import time
from types import SimpleNamespace

# These choose by the system's name, and have Windows halves of their own.
import mpremote.console  # noqa: F401
import numpy  # noqa: F401
import platformdirs  # noqa: F401
import serial

MODULES = "fcntl grp pty pwd readline resource syslog termios tty"
NAMES = {
    os: """chown fchmod fchown fdatasync fork forkpty getegid geteuid getgid getpgid getuid killpg lockf
        mkfifo nice openpty pipe2 pread pwrite sched_getaffinity set_blocking setsid statvfs sync ttyname
        uname O_CLOEXEC O_DIRECTORY O_NOCTTY O_NOFOLLOW O_NONBLOCK""",
    select: "epoll poll POLLIN POLLOUT",
    signal: "alarm pause pthread_sigmask setitimer SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGQUIT SIGUSR1",
    time: "tzset",
}


def only_sockets(*lists, real=select.select):
    for each in (*lists[0], *lists[1]):
        if not stat.S_ISSOCK(os.fstat(each if isinstance(each, int) else each.fileno()).st_mode):
            raise OSError(errno.ENOTSOCK, "not a socket")
    return real(*lists)


def no_pass_fds(self, *arguments, real=subprocess.Popen.__init__, **options):
    assert not options.get("pass_fds"), "pass_fds not supported on Windows."
    real(self, *arguments, **options)


def no_folders(path, *arguments, real=os.open, **options):
    if os.path.isdir(path) and "shutil" not in sys._getframe(1).f_code.co_filename:
        raise PermissionError(errno.EACCES, "Permission denied", path)
    return real(path, *arguments, **options)


def no_overwriting(old, new, real=os.rename):
    if os.path.exists(new):
        raise FileExistsError(errno.EEXIST, "Cannot create a file when that file already exists", new)
    real(old, new)


def become_windows():
    serial.serialposix.os = SimpleNamespace(**vars(os))
    sys.modules.update(dict.fromkeys(MODULES.split()))
    for module, names in NAMES.items():
        for name in names.split():
            vars(module).pop(name, None)
    select.select, subprocess.Popen.__init__ = only_sockets, no_pass_fds
    os.open, os.rename = no_folders, no_overwriting


if __name__ == "__main__":
    become_windows()
    if sys.argv[1] == "--import":
        for name in sys.argv[2:]:
            __import__(name)
    else:
        from host.cli.main import main

        main(prog_name="ridgelatch")
