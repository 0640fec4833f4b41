# Part of ./dev: the three applications, checked on every device.

applications=(
    "hotspot --rows 1024 --cols 1024 --steps 100"
    "matpow --size 640 --steps 10"
    "sobel --width 1920 --height 1080 --frames 30"
)

# run_applications BIN: prints a row for each run, and fails at the end if any did.
run_applications() {
    local bin=$1 row='%-10s %9s  %-8s %s\n' status=0
    local devices device application arguments report
    echo
    "$bin/ctrl" devices
    devices=$("$bin/ctrl" devices --json | jq --raw-output '.[] | select(.problem | not) | .name')

    echo
    # shellcheck disable=SC2059
    {
        printf "$row" DEVICE SECONDS CHECK APPLICATION
        for device in $devices; do
            for application in "${applications[@]}"; do
                read -ra arguments <<<"$application"
                # Checking takes time of its own, so the time is that of a second run.
                if "$bin/ctrl-bench" "${arguments[@]}" --device "$device" --verify >/dev/null &&
                    report=$("$bin/ctrl-bench" "${arguments[@]}" --device "$device" --json); then
                    printf "$row" "$device" "$(LC_ALL=C printf %.4f "$(jq .seconds <<<"$report")")" \
                        passed "$application"
                else
                    printf "$row" "$device" - FAILED "$application"
                    status=1
                fi
            done
        done
    }
    return $status
}
