# From what medians.awk prints: a Markdown table of the k in "error grows as n^k", by least squares on the
# logarithms, beside what theory predicts for values of one sign. Prints nothing without three sizes.
BEGIN {
    FS = ","
    SPLIT = 2 ^ 24
    LEAST_ULPS = 0.5 # below this, an error tells only where the true sum happens to lie
    theory["exact"] = "0 | 0"
    theory["sequential"] = "0.5 | 1"
    theory["pairwise"] = "0 | 0 (log n)"
    theory["kahan"] = theory["sum2"] = "0 | 0"
    theory["tree"] = "0 | 0, then 1 once each thread has many values"
    theory["shuffle"] = "0 | 0, then 1 once each lane has many values"
    theory["atomic"] = "0.5, then 0 | 1"
}

function add(line, x, y) {
    points[line]++
    sum_x[line] += x
    sum_y[line] += y
    sum_xx[line] += x * x
    sum_xy[line] += x * y
}

function slope(line,    n, k) {
    n = points[line]
    if (n < 3)
        return ""
    k = (n * sum_xy[line] - sum_x[line] * sum_y[line]) / (n * sum_xx[line] - sum_x[line] ^ 2)
    return sprintf("%.2f", k > -0.005 && k < 0 ? 0 : k)
}

($2 in theory || $2 == "mine") && ($1 == "uniform" || $1 == "constant") {
    if (!($2 in listed))
        methods[listed[$2] = ++method_count] = $2
    y = log($4 < LEAST_ULPS ? LEAST_ULPS : $4)
    if ($3 <= SPLIT)
        add($2 SUBSEP $1 SUBSEP "short", log($3), y)
    if ($3 >= SPLIT)
        add($2 SUBSEP $1 SUBSEP "long", log($3), y)
}

END {
    if (slope(methods[1] SUBSEP "uniform" SUBSEP "short") == "")
        exit
    print "| Method | `uniform`: to 16M | from 16M | `constant`: to 16M | from 16M | Theory: random errors | worst case |"
    print "|---|---|---|---|---|---|---|"
    for (k = 1; k <= method_count; k++) {
        m = methods[k]
        printf "| `%s` | %s | %s | %s | %s | %s |\n", m, slope(m SUBSEP "uniform" SUBSEP "short"),
            slope(m SUBSEP "uniform" SUBSEP "long"), slope(m SUBSEP "constant" SUBSEP "short"),
            slope(m SUBSEP "constant" SUBSEP "long"), m in theory ? theory[m] : " | "
    }
}
