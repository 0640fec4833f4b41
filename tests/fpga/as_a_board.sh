#!/bin/sh
# Runs a suite on the emulator with its tiles copied, as a board's are. Usage: as_a_board.sh CTRL SUITE
if ! "$1" devices | grep -q '^fpga:0 .*FPGA Emulation'; then
    echo "Skipped for lack of an FPGA runtime: Intel's emulator"
    exit 77
fi
CTRL_OPENCL_MEMORY=copy CTRL_TEST_DEVICES=fpga:0 exec "$2" --gtest_brief=1
