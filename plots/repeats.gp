# How many different answers the same call gave.
set table $rows
plot "repeats.csv" skip 1 using (strcol(1)):(with("", strcol(2))):(strcol(6)):(runs = $7, 0):(strcol(8)) \
    with table if (in_series(0) && note_size(6))
unset table
if (most == 0) { exit }

ROW_LENGTH = 2; NO_LEGEND = 1
TITLE = sprintf("Different answers in %d runs, %s, %s normal values", int(runs), SERIES, size_name(most))
load "page.gp"
stats $rows using 5 nooutput
top = STATS_max < 2 ? 2 : STATS_max
set xlabel "Different answers"
set xrange [0:top * 1.15]
set xtics ceil(top / 5.)
set ytics noenhanced font ",11" scale 0
set grid noytics
set style fill solid noborder
do for [panel=1:words(PANELS)] {
    set title word(PANELS, panel) eq "cpu" ? "CPU, all threads" : "GPU"
    set yrange [words(METHODS_OF[panel]) - 0.4:-0.6]
    set lmargin at screen (panel - 1.) / COLUMNS + 125. / WIDTH
    set rmargin at screen 1. * panel / COLUMNS - 15. / WIDTH
    plot rows_of(panel) using ($5 / 2):0:($5 / 2):(0.35):(colour_of(strcol(2))):ytic(2) \
             with boxxyerror lc rgb variable, \
         rows_of(panel) using 5:0:5 with labels left offset 0.5, 0
}
unset multiplot
