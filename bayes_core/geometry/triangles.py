"""Triangle meshes, with edge splitting that keeps adjacent triangles conforming."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array, Indices

# Indices 0 to 2 are a triangle's vertices. Index 3 + i is the new point on the edge from vertex i.
_SUBTRIANGLES = np.array([[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]])
_NEXT_VERTEX = [1, 2, 0]


@dataclass(frozen=True, eq=False)
class Mesh:
    """A triangle mesh in 2-D.

    Attributes
    ----------
    points : ndarray of shape (n_points, 2)
    triangles : ndarray of shape (n_triangles, 3)
        Indices into `points`.
    """

    points: Array
    triangles: Indices

    @classmethod
    def from_grid(cls, points: Array) -> Mesh:
        """Triangulate a grid of `points` with shape (n_rows, n_columns, 2)."""
        indices = np.arange(points.size // 2).reshape(points.shape[:2])
        a, b, c, d = indices[:-1, :-1], indices[1:, :-1], indices[1:, 1:], indices[:-1, 1:]
        return cls(points.reshape(-1, 2), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))

    def select_triangles(self, is_selected: NDArray[np.bool_]) -> Mesh:
        """Return the mesh of the triangles where `is_selected` is true, without unused points."""
        triangles = self.triangles[is_selected]
        is_used = np.bincount(triangles.ravel(), minlength=len(self.points)) > 0
        return Mesh(self.points[is_used], (is_used.cumsum() - 1)[triangles])

    def sum_vertex_values(self, values: Array) -> Array:
        """Sum per-point `values`, (n_points, ...), over each triangle's three vertices."""
        a, b, c = self.triangles.T
        return values.take(a, axis=0) + values.take(b, axis=0) + values.take(c, axis=0)

    def split_edges_between(
        self, point_groups: NDArray[Any], find_split_fractions: Callable[[Indices, Indices], Array]
    ) -> Mesh:
        """Apply `split_edges` to the edges whose endpoints differ in `point_groups`."""
        vertex_groups = point_groups.take(self.triangles)
        return self.split_edges(
            vertex_groups != vertex_groups[:, _NEXT_VERTEX], find_split_fractions
        )

    def split_new_edges(
        self, old_point_count: int, find_split_fractions: Callable[[Indices, Indices], Array]
    ) -> Mesh:
        """Apply `split_edges` to the edges with an endpoint index of `old_point_count` or more."""
        is_new = self.triangles >= old_point_count
        return self.split_edges(is_new | is_new[:, _NEXT_VERTEX], find_split_fractions)

    def split_edges(
        self,
        is_candidate: NDArray[np.bool_],
        find_split_fractions: Callable[[Indices, Indices], Array],
    ) -> Mesh:
        """Insert points on some edges, and subdivide the adjacent triangles.

        Parameters
        ----------
        is_candidate : ndarray of bool, shape (n_triangles, 3)
            Whether the edge that starts at each vertex may be split.
        find_split_fractions : callable
            Takes the start and stop point indices of the candidate edges. Returns the fraction of
            each edge's length at which to split it, or NaN to keep it whole.

        Returns
        -------
        Mesh
            The existing points keep their indices.
        """
        point_count = len(self.points)
        affected_indices = np.flatnonzero(
            is_candidate[:, 0] | is_candidate[:, 1] | is_candidate[:, 2]
        )
        if not len(affected_indices):
            return self
        vertices, is_candidate = self.triangles[affected_indices], is_candidate[affected_indices]
        # Deduplicate the edges, so that adjacent triangles share each new point.
        edge_starts = vertices[is_candidate].astype(np.int64)
        edge_stops = vertices[:, _NEXT_VERTEX][is_candidate]
        lower, upper = np.minimum(edge_starts, edge_stops), np.maximum(edge_starts, edge_stops)
        unique_keys, edge_indices = np.unique(lower * point_count + upper, return_inverse=True)
        starts, stops = (ends.astype(np.intp) for ends in np.divmod(unique_keys, point_count))
        fractions = find_split_fractions(starts, stops)
        is_split = ~np.isnan(fractions)
        start, stop = self.points[starts[is_split]], self.points[stops[is_split]]
        points = np.vstack([self.points, start + fractions[is_split, None] * (stop - start)])

        # Subdivide each triangle into four. On an unsplit edge, the start vertex stands in for the
        # new point, which makes one subtriangle degenerate. Those are dropped.
        edge_points = vertices.copy()
        edge_points[is_candidate] = np.where(
            is_split[edge_indices], point_count + is_split.cumsum()[edge_indices] - 1, edge_starts
        )
        subtriangles = np.hstack([vertices, edge_points])[:, _SUBTRIANGLES].reshape(-1, 3)
        a, b, c = subtriangles.T
        unaffected = np.delete(self.triangles, affected_indices, axis=0)
        return Mesh(points, np.vstack([unaffected, subtriangles[(a != b) & (b != c) & (c != a)]]))
