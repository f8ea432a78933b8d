# Scatter-add and running sums beside their peers: throughput, error, and answers from repeated runs.
array MEASURES[3] = ["Throughput (GB/s of values)", "Worst error (ulps)", "Different answers"]
label_of(operation) = operation eq "cumsum" ? operation : size_name(operation[9:] + 0)."_keys"
set table $rows
do for [device in "cpu gpu"] {
    plot for [m=1:3] "groupings.csv" skip 1 using (device.":".m):(with("", strcol(2))):(label_of(strcol(5))):(strcol(6)):\
        (runs = $11, strcol(m == 1 ? 9 : m == 2 ? 10 : 12)) with table if (strcol(1) eq device && in_series(0) && note_size(6))
}
unset table
if (most == 0) { exit }

ROW_LENGTH = 3; NO_LEGEND = 1; TITLE = "Scatter-add and running sums, ".SERIES.", uniform values"
load "page.gp"
set offsets 0, 0, 0.6, 0.6
set ytics font ",11" scale 0 noenhanced
set grid noytics
unset xtics
set style fill solid noborder
spaced(s) = strstrt(s, "_") ? s[:strstrt(s, "_") - 1]." ".s[strstrt(s, "_") + 1:] : s
do for [panel=1:words(PANELS)] {
    m = word(PANELS, panel)[5:] + 0
    set autoscale xy
    stats rows_of(panel) using 4:5 nooutput
    set title (word(PANELS, panel)[:3] eq "cpu" ? "CPU, 1 thread, " : "GPU, ").size_name(STATS_max_x)." values"
    set xlabel MEASURES[m].(m == 3 ? sprintf(" in %d runs", int(runs)) : "")
    set xrange [0:(STATS_max_y > 2 ? STATS_max_y : 2) * 1.3]
    set yrange [*:*] reverse noextend
    set lmargin at screen ((panel - 1) % COLUMNS) * 1. / COLUMNS + 150. / WIDTH
    set rmargin at screen ((panel - 1) % COLUMNS + 1.) / COLUMNS - 15. / WIDTH
    plot rows_of(panel) using ($5 / 2):0:($5 / 2):(0.38):(colour_of(strcol(2) eq "cells" ? "sum2" : strcol(2))):\
             ytic(strcol(2) eq "exact" ? spaced(strcol(3)).": exact" : strcol(2)) with boxxyerror lc rgb variable, \
         rows_of(panel) using 5:0:(sprintf("%.4g", $5)) with labels left offset 0.5, 0 font ",11"
}
unset multiplot
