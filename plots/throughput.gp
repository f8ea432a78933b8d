# Throughput against size, one panel for each device and timing, with the read limit.
DATA = "" # the first data set that was timed
set table $rows
plot "speed.csv" skip 1 using (panel_of(strcol(1), strcol(8), strcol(7))):(strcol(2)):(strcol(6)):(strcol(12)):(strcol(10)) \
    with table if (in_series(0) && (DATA = DATA eq "" ? strcol(5) : DATA, strcol(5) eq DATA) && note_size(6))
unset table
if (most == 0) { exit }

ROW_LENGTH = 3; TITLE = "Throughput against size, ".SERIES.",".with("", DATA)." (median; bars: interquartile range)"
load "page.gp"
eval SIZE_AXIS
set logscale y
set ylabel "Throughput (GB/s)"
set errorbars 0
LABEL_HEIGHT = 0.04
do for [panel=1:words(PANELS)] {
    set title panel_name(word(PANELS, panel))
    load "serial.gp"
    plot for [m in METHODS_OF[panel]] rows_of(panel) using 3:(only(m, $4)):($4 / (1 + $5 / 2)):($4 * (1 + $5 / 2)) \
             with yerrorlines ls style(m), @LEGEND_ENTRIES
}
unset multiplot
