# On a panel of several threads, names the contenders that use only one.
unset label
serial = ""
do for [m in METHODS_OF[panel]] { serial = is_serial(m) ? (serial eq "" ? m : serial." and ".m) : serial }
if (serial ne "" && word(PANELS, panel)[1:3] eq "cpu" && word(PANELS, panel) ne "cpu:1") {
    set label serial.": 1 thread" at graph 0.98, graph LABEL_HEIGHT right textcolor rgb "#666666" font ",11"
}
