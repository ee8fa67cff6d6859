"""The playground page: two to four Gaussian classes in the plane, and their decision boundary."""
