# What every plot shares. `draw` sets TYPE, ACCUMULATOR, OUTPUT and MEDIANS, which is what medians.awk
# printed, and runs in the results folder.
set encoding utf8
set datafile separator comma
set datafile missing NaN

# One colour and one mark for each method, from Okabe and Ito's and Paul Tol's palettes, which stay apart
# for colour-blind readers. A method that is not listed gets the last.
KNOWN = "exact sequential pairwise kahan sum2 tree shuffle atomic cub cub-reproducible openblas textbook-kahan openmp read mine"
COLOURS = "#000000 #D55E00 #0072B2 #009E73 #56B4E9 #E69F00 #CC79A7 #999933 #332288 #882255 #44AA99 #8C510A #6699CC #BBBBBB #CC0000 #EE3377"
MARKS = "7 4 8 10 12 6 14 2 1 3 1 3 2 -1 5 9"
position(list, name) = sum [i_=1:words(list)] (word(list, i_) eq name ? i_ : 0)
is_peer(name) = position("cub cub-reproducible openblas textbook-kahan openmp", name) > 0
style(name) = name eq "cublas" ? style("cub") : position(KNOWN, name) ? position(KNOWN, name) : words(COLOURS)
colour_of(name) = int("0x".word(COLOURS, style(name))[2:])
do for [i=1:words(COLOURS)] {
    dashes = is_peer(word(KNOWN, i)) ? 2 : 1
    set style line i lc rgb word(COLOURS, i) pt int(word(MARKS, i)) ps 0.7 \
        lw (i == 1 || word(KNOWN, i) eq "mine" ? 2.2 : word(KNOWN, i) eq "read" ? 5 : 1.4) dt dashes
}

set border 3 lc rgb "#444444"
set tics nomirror out scale 0.6
unset mxtics
unset mytics
set grid lc rgb "#E2E2E2" lt 1 lw 0.6
set key noautotitle
set title offset 0, -0.6
set xlabel offset 0, 0.4

# Adds a name to a list of words. Names come from the files, so only plain ones are let through.
is_plain(name) = 0 == sum [c_=1:strlen(name)] !strstrt("abcdefghijklmnopqrstuvwxyz0123456789-_:+.", name[c_:c_])
with(list, name) = strstrt(" ".list." ", " ".name." ") || !is_plain(name) ? list : list." ".name
in_series(dummy) = strcol(3) eq TYPE && strcol(4) eq ACCUMULATOR
SERIES = TYPE.(TYPE ne "f64" && ACCUMULATOR eq "f64" ? " summed in f64" : "")

size_name(n) = n >= 2**30 ? sprintf("%.3gG", n / 2.**30) : n >= 2**20 ? sprintf("%.4gM", n / 2.**20) : \
               n >= 1024 ? sprintf("%.4gK", n / 1024.) : sprintf("%d", n)
SIZE_AXIS = 'set logscale x 2; set xrange [least / 1.4:most * 1.4]; set xlabel "Number of values"; set xtics ("1" 1, "32" 32, "1K" 2**10, "32K" 2**15, "1M" 2**20, "32M" 2**25, "1G" 2**30, "32G" 2.**35)'

# A logarithmic axis has no zero and no infinity, so errors are held between these.
LEAST_ULPS = 0.01
shown_ulps(ulps) = ulps < LEAST_ULPS ? LEAST_ULPS : ulps > 1e30 ? 1e30 : ulps
ULPS_AXIS = 'set logscale y; set format y "10^{%T}"; set ytics add ("≤0.01" 0.01, "1" 1)'

# "CPU, 16 threads" and the like, from a device, a thread count and a timing.
panel_of(device, threads, timing) = device eq "cpu" ? "cpu:".threads : "gpu:".timing
panel_name(p) = p eq "cpu:1" ? "CPU, 1 thread" : p[1:3] eq "cpu" ? "CPU, ".p[5:]." threads" : \
                p eq "gpu:batch" ? "GPU, back to back" : p eq "gpu:graph" ? "GPU, in a CUDA graph" : \
                p eq "gpu:cold" ? "GPU, one cold call" : \
                "GPU, with the copy from the host"

# These use one thread however many there are.
is_serial(name) = name eq "sequential" || name eq "openblas"

# The sizes on a page, for its axis.
least = 2.**40; most = 0
note_size(c) = (least = column(c) < least ? column(c) : least, most = column(c) > most ? column(c) : most, 1)
only(method, value) = strcol(2) eq method ? value : NaN
