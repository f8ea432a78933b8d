# Draws the table $rows of data set, method, size and error: a panel for each set, and a line for each method.
ROW_LENGTH = 3
load "page.gp"
eval SIZE_AXIS
set ylabel "Error (ulps)"
do for [panel=1:words(PANELS)] {
    unset logscale y
    set autoscale y
    stats [*:*] rows_of(panel) using (shown_ulps($4)) nooutput
    top = STATS_max < 3 ? 3 : STATS_max
    set yrange [LEAST_ULPS / 2:top * 4]
    set ytics 10.**(2 * ceil((log10(top) + 3) / 14))
    eval ULPS_AXIS
    set title word(PANELS, panel) noenhanced
    plot for [m in METHODS_OF[panel]] rows_of(panel) using 3:(only(m, shown_ulps($4))) \
             smooth unique with linespoints ls style(m), @LEGEND_ENTRIES
}
unset multiplot
