"""A child process for whatever is slow to import, or runs other people's code.

    with Host() as host:
        answer = host.ask("module.function", name=value)

calls that function of `child/module.py`. Arguments and answers are anything that JSON can hold.
"""

from engine.host.process import Host, HostFailed, JobFailed, serve

__all__ = ["Host", "HostFailed", "JobFailed", "serve"]
