"""The figures that the papers print, for comparison.

Soons and Feelders, "Exploiting Monotonicity Constraints in Active Learning for Ordinal
Classification", Utrecht University, UU-CS-2014-001; and V. Strijov's lecture slides (Moscow
Institute of Physics and Technology, 2019).
"""

# Questions to settle 20, 50, 80 and 100% of the pool.
TABLE_4 = {
    ("matrix 0.2", "greedy"): (1, 3, 11, 45),
    ("matrix 0.2", "gbs"): (2.1, 3.8, 13.4, 42),
    ("matrix 0.2", "random"): (1.1, 8, 23, 56),
    ("matrix 0.5", "greedy"): (1, 3.1, 12, 67),
    ("matrix 0.5", "gbs"): (2.1, 3.8, 14, 56),
    ("matrix 0.5", "random"): (1.1, 8.3, 27, 95),
}
TABLE_7 = {
    ("ohsumed_q3", "greedy"): (1, 1.2, 3.2, 15),
    ("ohsumed_q3", "gbs"): (1, 1, 4, 13),
    ("ohsumed_q3", "random"): (1, 2.2, 6.3, 24),
}

# Test accuracy after 5, 10, 20 and 50 questions, by number of grades; then with all grades known.
TABLE_5 = {
    (5, "greedy", "accuracy"): (31, 56, 67, 72),
    (5, "random", "accuracy"): (42, 56, 64, 71),
    (5, "greedy", "partial"): (56, 64, 70, 73),
    (5, "random", "partial"): (50, 60, 66, 71),
    (7, "greedy", "accuracy"): (18, 32, 50, 60),
    (7, "random", "accuracy"): (28, 41, 51, 60),
    (7, "greedy", "partial"): (38, 47, 56, 62),
    (7, "random", "partial"): (33, 43, 53, 61),
}
TABLE_5_ALL = {5: 73, 7: 64}

# Rows, grades, columns and comparability.
TABLE_6 = {
    "auto_mpg": (392, 7, 4, 0.81),
    "cpu": (209, 4, 6, 0.48),
    "haberman": (306, 2, 3, 0.33),
    "windsor_housing": (546, 4, 11, 0.26),
    "pima": (768, 2, 8, 0.07),
    "ohsumed_q3": (156, 2, 2, 0.66),
}

# Table 8, in three parts. Questions to settle 20, 50 and 80% of the pool:
TABLE_8_QUESTIONS = {
    ("auto_mpg", "greedy"): (3.4, 34, 74),
    ("auto_mpg", "random"): (6.2, 44, 85),
    ("cpu", "greedy"): (7.3, 31, 65),
    ("cpu", "random"): (12, 39, 79),
    ("haberman", "greedy"): (1.1, 5.3, 20),
    ("haberman", "random"): (2, 8.5, 25.3),
    ("windsor_housing", "greedy"): (17, 72, 160),
    ("windsor_housing", "random"): (18, 93, 176),
    ("pima", "greedy"): (12, 116, 256),
    ("pima", "random"): (24, 102, 222),
    ("ohsumed_q3", "greedy"): (1, 1.2, 3.2),
    ("ohsumed_q3", "random"): (1, 2.2, 6.3),
}
# Test accuracy after 5, 10 and 20 questions:
TABLE_8_ACCURACY = {
    ("auto_mpg", "greedy", "accuracy"): (39, 60, 69),
    ("auto_mpg", "random", "accuracy"): (34, 52, 65),
    ("auto_mpg", "greedy", "partial"): (59, 66, 71),
    ("auto_mpg", "random", "partial"): (50, 60, 67),
    ("cpu", "greedy", "accuracy"): (45, 67, 69),
    ("cpu", "random", "accuracy"): (40, 52, 65),
    ("cpu", "greedy", "partial"): (59, 68, 70),
    ("cpu", "random", "partial"): (49, 61, 66),
    ("haberman", "greedy", "accuracy"): (85, 89, 90),
    ("haberman", "random", "accuracy"): (84, 86, 89),
    ("windsor_housing", "greedy", "accuracy"): (44, 51, 60),
    ("windsor_housing", "random", "accuracy"): (37, 47, 56),
    ("windsor_housing", "greedy", "partial"): (53, 60, 65),
    ("windsor_housing", "random", "partial"): (44, 52, 59),
    ("pima", "greedy", "accuracy"): (74, 77, 78),
    ("pima", "random", "accuracy"): (72, 75, 77),
    ("ohsumed_q3", "greedy", "accuracy"): (97, 98, 99),
    ("ohsumed_q3", "random", "accuracy"): (91, 97, 99),
}
# And with all grades known:
TABLE_8_ALL = {
    "auto_mpg": 91,
    "cpu": 74,
    "haberman": 91,
    "windsor_housing": 72,
    "pima": 79,
    "ohsumed_q3": 99,
}

# Learning and testing error on the whole Red List table, which the slides do not print.
RED_LIST = {"cone": (0.29, 0.58), "tree": (0.25, 0.69), "linear": (0.57, 0.71)}
