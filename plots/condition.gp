# Error against the condition number that the data reached. Every seed is a point.
set table $rows
plot "accuracy.csv" skip 1 using ("all"):(strcol(2)):(strcol(6)):(strcol(12)):(strcol(10)) \
    with table if (in_series(0) && strcol(5)[1:4] eq "ill:" && note_size(6))
unset table
if (most == 0) { exit }

ROW_LENGTH = 1; TITLE = "Error against condition number, ".SERIES.", ".size_name(most)." values"
load "page.gp"
u = ACCUMULATOR eq "f64" ? 2.**-53 : 2.**-24
set logscale xy
set format xy "10^{%T}"
step = ACCUMULATOR eq "f64" ? 1e4 : 1e2
set xtics step**2
set ytics step
set xlabel "Condition number, Σ|x| / |Σx|"
set ylabel "Relative error (clipped at both ends)"
set yrange [u / 100:30]
shown(e) = e < u / 50 ? u / 50 : e > 10 ? 10 : e
set arrow from graph 0, first u to graph 1, first u nohead lc rgb "#888888" dt 3
set label "unit roundoff" at graph 1, first u right offset 0, 0.6 textcolor rgb "#666666" font ",11"
plot for [m in METHODS_OF[1]] $rows using 4:(only(m, shown($5))) with points ls style(m), \
     for [m in METHODS] keyentry with points ls style(m) title m noenhanced
unset multiplot
