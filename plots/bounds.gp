# Each method's error beside its proved bound, on the first data set.
DATA = ""
set table $rows
plot MEDIANS using (strcol(2)):(strcol(2)):(strcol(3)):(strcol(4)):(strcol(7)) \
    with table if ($7 < 1e30 && (DATA = DATA eq "" ? strcol(1) : DATA, strcol(1) eq DATA) && note_size(3))
unset table
if (most == 0) { exit }

ROW_LENGTH = 4; NO_LEGEND = 1; TITLE = "Error (solid) and its proved bound (dotted), ".SERIES.", ".DATA
load "page.gp"
stats $rows using (shown_ulps($5)) nooutput
eval SIZE_AXIS
set yrange [LEAST_ULPS / 2:STATS_max * 4]
set ytics 10.**(2 * ceil((log10(STATS_max) + 3) / 14))
eval ULPS_AXIS
do for [panel=1:words(PANELS)] {
    m = word(PANELS, panel)
    set title m noenhanced
    set ylabel (panel - 1) % COLUMNS ? "" : "Error (ulps)"
    plot rows_of(panel) using 3:(shown_ulps($5)) with lines ls style(m) dt 3 lw 2, \
         rows_of(panel) using 3:(shown_ulps($4)) with linespoints ls style(m)
}
unset multiplot
