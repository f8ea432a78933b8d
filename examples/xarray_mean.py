"""Each day's area-weighted mean of sea temperatures, where land is NaN. Any chunking prints the same bits."""

import numpy as np
import ulpsum
import xarray as xr

values = np.random.default_rng(1).normal(288, 5, (2, 180, 360)).astype("float32")
values[:, 60:120, :100] = np.nan
sea = xr.DataArray(values, {"lat": np.arange(-89.5, 90)}, ("day", "lat", "lon"))
area = np.cos(np.deg2rad(sea.lat))

for field in (sea, sea.chunk(lat=7, lon=100)):
    mean = ulpsum.mean(field, dim=("lat", "lon"), weights=area, skipna=True)
    print(mean.dims, mean.values.tolist())
