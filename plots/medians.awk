# From accuracy.csv, for one `type` and `accumulator`: data,method,n,median,low,high,bound. The errors are in
# ulps, over the seeds; `low` and `high` are their quartiles. Only plain names and numbers are let through.
BEGIN { FS = OFS = "," }

function ulps(text) { return text ~ /^[0-9.e+-]+$/ ? text + 0 : 1e30 }

$3 == type && $4 == accumulator && $5 !~ /^ill:/ && ($2 $5) ~ /^[a-z0-9:+.-]+$/ && $6 ~ /^[0-9]+$/ {
    key = $5 "," $2 "," $6
    if ((key, $7) in seen) # on another device
        next
    seen[key, $7] = 1
    if (!(key in count))
        keys[++key_count] = key
    for (k = ++count[key]; k > 1 && errors[key, k - 1] > ulps($9); k--)
        errors[key, k] = errors[key, k - 1]
    errors[key, k] = ulps($9)
    if (count[key] == 1)
        bound[key] = ulps($11)
}

function quantile(key, fraction,    place, below) {
    place = 1 + fraction * (count[key] - 1)
    below = int(place)
    return errors[key, below] + (place - below) * (errors[key, below + 1] - errors[key, below])
}

END {
    for (k = 1; k <= key_count; k++)
        print keys[k], quantile(keys[k], 0.5), quantile(keys[k], 0.25), quantile(keys[k], 0.75), bound[keys[k]]
}
