"""The browser benchmarks' baseline: the playground as sliders and two `st.plotly_chart` calls."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from scipy.stats import multivariate_normal

st.set_page_config(layout="wide")
axis = np.arange(-6, 6, 0.2)
grid = np.dstack(np.meshgrid(axis, axis))
prior = st.sidebar.slider("Prior", 0.0, 1.0, 0.5)
joint = []
for class_number, (x, y), weight in ((1, (-1.0, 2.0), prior), (2, (1.0, 0.0), 1 - prior)):
    mean = [
        st.sidebar.slider(f"Mean {class_number} {name}", -5.0, 5.0, value)
        for name, value in (("x", x), ("y", y))
    ]
    sx, sy = (st.sidebar.slider(f"σ{name} {class_number}", 0.1, 3.0, 1.0) for name in "xy")
    xy = st.sidebar.slider(f"ρ {class_number}", -0.99, 0.99, 0.0) * sx * sy
    joint.append(weight * multivariate_normal(mean, [[sx**2, xy], [xy, sy**2]]).pdf(grid))

zero_contour = {"start": 0, "end": 0, "coloring": "lines"}
plane = go.Figure(
    go.Contour(x=axis, y=axis, z=joint[0] - joint[1], contours=zero_contour, showscale=False)
)
surface = go.Figure(go.Surface(x=axis, y=axis, z=np.maximum(*joint), showscale=False))
left, right = st.columns(2)
left.plotly_chart(plane, key="plane")
right.plotly_chart(surface, key="surface")
