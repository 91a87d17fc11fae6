"""The filter's logic on both architectures, through a small interpreter of classic BPF."""

import errno
import struct

import pytest

from udl_grader.sandbox.process.guards import seccomp
from udl_grader.sandbox.process.guards.signals import EXTERNAL_SIGNALS
from udl_grader.sandbox.process.guards.syscalls import ALLOWED, RESTRICTED

PID = 4321
DENIED = seccomp.ERRNO | errno.EPERM


def run_filter(machine, number, *args, tag=None):
    code = list(struct.iter_unpack("HBBI", seccomp.build_filter(machine, PID)))
    tag = tag or seccomp.ARCHITECTURES[machine][1]
    data = struct.pack("<IIQ6Q", number, tag, 0, *args, *[0] * (6 - len(args)))
    value = index = 0
    while True:
        operation, if_true, if_false, constant = code[index]
        index += 1
        match operation:
            case 0x06:
                return constant
            case 0x20:
                (value,) = struct.unpack_from("<I", data, constant)
            case 0x54:
                value &= constant
            case 0x15:
                index += if_true if value == constant else if_false
            case 0x35:
                index += if_true if value >= constant else if_false


@pytest.fixture(params=seccomp.ARCHITECTURES)
def machine(request):
    return request.param


def get_numbers(table, machine):
    return {name: pair[seccomp.ARCHITECTURES[machine][0]] for name, pair in table.items()}


def test_exactly_the_listed_calls_are_allowed(machine):
    unrestricted = set(range(600)) - set(get_numbers(RESTRICTED, machine).values())
    allowed = {n for n in unrestricted if run_filter(machine, n) == seccomp.ALLOW}
    assert allowed == set(get_numbers(ALLOWED, machine).values()) - {None}


def test_arguments_are_checked(machine):
    number = get_numbers(RESTRICTED, machine)
    assert [run_filter(machine, number["kill"], pid) for pid in (PID, 1, 0)] == [
        seccomp.ALLOW,
        DENIED,
        DENIED,
    ]
    assert [run_filter(machine, number["clone"], flags) for flags in (0x3D0F00, 17)] == [
        seccomp.ALLOW,
        DENIED,
    ]


@pytest.mark.parametrize(("name", "signal_index"), [("kill", 1), ("tgkill", 2)])
def test_a_worker_cannot_send_itself_an_external_signal(machine, name, signal_index):
    number = get_numbers(RESTRICTED, machine)[name]
    verdicts = {n: run_filter(machine, number, *[PID] * signal_index, n) for n in range(32)}
    assert {n for n, verdict in verdicts.items() if verdict == DENIED} == EXTERNAL_SIGNALS


def test_other_calling_conventions_are_denied(machine):
    assert run_filter(machine, 1, tag=0x40000003) == seccomp.KILL
    assert run_filter(machine, 0x40000001) == seccomp.ERRNO | errno.ENOSYS
