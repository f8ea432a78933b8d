# Throughput against the range of the exponents, which only an exact sum could notice.
set table $rows
plot "speed.csv" skip 1 using (panel_of(strcol(1), strcol(8), strcol(7))):(strcol(2)):(strcol(6)):(strcol(5)[8:]):(strcol(12)) \
    with table if (in_series(0) && strcol(5)[1:7] eq "spread:" && strcol(7) eq "batch" && note_size(6))
unset table
if (most == 0) { exit }

ROW_LENGTH = 3; TITLE = "Throughput against exponent range, ".SERIES.", ".size_name(most)." values"
load "page.gp"
set logscale x
set xrange [0.8:TYPE eq "f64" ? 1250 : TYPE eq "f16" ? 17 : 125]
set xtics ("±1" 1, "±10" 10, "±100" 100, "±1000" 1000)
set xlabel "Range of binary exponents"
set ylabel "Throughput (GB/s)"
set yrange [0:*]
set offsets 0, 0, graph 0.05, 0
LABEL_HEIGHT = 0.15
do for [panel=1:words(PANELS)] {
    set title panel_name(word(PANELS, panel))
    load "serial.gp"
    plot for [m in METHODS_OF[panel]] rows_of(panel) using 4:(only(m, $5)) with linespoints ls style(m), @LEGEND_ENTRIES
}
unset multiplot
