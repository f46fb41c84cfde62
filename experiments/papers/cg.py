"""Farajtabar, Shaban, Rabiee and Rohban 2011: Table 1 and Figures 2 to 4."""

from pathlib import Path
from typing import Any

import numpy as np

from . import data, page
from .runner import Array, Problem, run, squared_distances, stream

NEIGHBOURS, FURTHER = 5, 5
# Rows that the graph is built on; the rest are the new points.
KNOWN = 500


def papers_sigma(problem: Problem) -> float:
    """The columns' mean standard deviation, in a kernel with 2 sigma^2."""
    return float(np.sqrt(2) * problem.rows[:KNOWN].std(axis=0).mean())


def neighbours_sigma(problem: Problem) -> float:
    """The mean distance from a row to its neighbours."""
    squared = np.sort(squared_distances(problem.rows[:KNOWN], problem.rows[:KNOWN]), axis=1)
    return float(np.sqrt(squared[:, 1 : NEIGHBOURS + 1]).mean())


BANDWIDTHS = {"neighbours": neighbours_sigma, "paper's": papers_sigma}


def coarsen(problem: Problem, sigma: float, *rules: dict[str, int]) -> list[dict[str, Array]]:
    """The whole graph, and then the graph that each rule leaves."""
    graphs = run(problem, "coarsen", neighbours=NEIGHBOURS, sigma=sigma, further=FURTHER, rules=rules)
    return [{name: np.array(value) for name, value in graph.items()} for graph in graphs]


def membership(graph: dict[str, Array]) -> Array:
    """The matrix R of equation 9."""
    return np.eye(len(graph["degrees"]))[graph["cluster_of"]]


def join(problem: Problem, graph: dict[str, Array], sigma: float, rule: str = "centroid") -> float:
    """Accuracy on the new points, each scored as the weighted mean of its nearest nodes.

    The medoid is the member nearest to the centroid. "Every member" keeps all the points, in unbounded memory.
    """
    known, members = problem.rows[:KNOWN], membership(graph)
    counts, scores = members.sum(axis=0), graph["scores"]
    nodes = members.T @ known / counts[:, None]
    if rule == "medoid":
        nodes = known[np.where(members > 0, squared_distances(known, nodes), np.inf).argmin(axis=0)]
    elif rule == "every member":
        nodes, scores = known, members @ scores
    squared = squared_distances(problem.rows[KNOWN:], nodes)
    nearest = squared.argsort(axis=1)[:, :NEIGHBOURS]
    squared = np.take_along_axis(squared, nearest, axis=1)
    weights = np.exp((squared[:, :1] - squared) / sigma**2)
    if rule == "centroid, times members":
        weights *= counts[nearest]
    elif rule == "centroid, five members in all":
        weights *= np.diff(np.minimum(counts[nearest].cumsum(axis=1), NEIGHBOURS), prepend=0)
    return float(np.mean(np.einsum("ij,ijc->ic", weights, scores[nearest]).argmax(axis=1) == problem.truth[KNOWN:]))


def quantiser(nodes: int, sigma: float, bandwidth: str) -> dict[str, Any]:
    """QLP joins all its centres, so the neighbours' sigma is too wide for it. It estimates its own instead."""
    return {"method": "qlp", "tau": nodes} | ({} if bandwidth == "neighbours" else {"sigma": sigma})


def reduced(problem: Problem, sigma: float, bandwidth: str = "neighbours") -> list[float]:
    """Accuracy on new points of the whole graph, and of 100 nodes by coarse graining and by quantising."""
    graphs = coarsen(problem.head(KNOWN), sigma, {"size": 100})
    [quantised] = stream(problem, [quantiser(100 - problem.labelled, sigma, bandwidth)], learn=KNOWN)
    right = quantised["classes"][KNOWN:] == problem.truth[KNOWN:]
    return [*(join(problem, graph, sigma) for graph in graphs), float(right.mean())]


def spiral(_: Path) -> None:
    random = np.random.default_rng(0)
    # The outer turn is sparser, as in the paper's figure.
    angles = np.sort(random.uniform(np.pi, 5 * np.pi, 800))
    rows = angles[:, None] * np.c_[np.cos(angles), np.sin(angles)] + random.normal(0, 0.25, (800, 2))
    problem = Problem.labelling(rows, (np.arange(800) >= 400).astype(int), np.array([0, 799]))
    graphs = run(problem, "coarsen", neighbours=10, sigma=1.0, further=FURTHER, rules=[{"size": 255}, {"size": 40}])
    drawing = page.figure(9, 3.2)
    for axes, graph in zip(drawing.subplots(1, 3), graphs, strict=True):
        members, classes = membership(graph), np.argmax(graph["scores"], axis=1)
        counts = members.sum(axis=0)
        kept = np.mean(classes[graph["cluster_of"]] == np.argmax(graphs[0]["scores"], axis=1))
        axes.scatter(*(problem.rows.T @ members / counts), 5 * counts, np.array(page.COLOURS)[classes], linewidths=0)
        axes.scatter(*problem.rows[:2].T, 170, page.COLOURS[:2], marker="*", edgecolors="black")
        axes.set(title=f"{len(counts)} nodes: {kept:.1%} keep their class", aspect="equal")
        axes.set_axis_off()
    page.save(drawing, "cg-spiral")


def cosines(whole: dict[str, Array], coarse: dict[str, Array]) -> Array:
    """Between L p and p', for eigenvectors of the same rank.

    At the paper's bandwidth so many eigenvalues are nearly 1 that their order, and so the cosine, is arbitrary.
    """
    weighted = membership(coarse) * np.maximum(whole["degrees"], 1e-300)[:, None]
    projected, found = whole["vectors"] @ (weighted / weighted.sum(axis=0)), coarse["vectors"]
    return np.abs((projected * found).sum(axis=1)) / np.linalg.norm(projected, axis=1) / np.linalg.norm(found, axis=1)


def eigenvectors(folder: Path) -> None:
    rows = []
    for name, bandwidth in BANDWIDTHS.items():
        results: dict[str, list[Any]] = {"size": [], "intervals": []}
        for problem in data.pairs(folder, "usps"):
            whole, sized, *cut = coarsen(
                problem, bandwidth(problem), {"size": 92}, *({"intervals": n} for n in range(2, 9))
            )
            closest = min(cut, key=lambda graph: abs(len(graph["degrees"]) - 92))
            for rule, coarse in zip(results, (sized, closest), strict=True):
                results[rule].append(
                    (len(coarse["degrees"]), whole["values"], coarse["values"], cosines(whole, coarse))
                )
        for rule, found in results.items():
            sizes, before, after, alike = map(np.array, zip(*found, strict=True))
            groups: list[Any] = [np.s_[:, :-FURTHER], *(np.s_[:, at] for at in range(-FURTHER, 0))]
            heads = [f"{name}, by {rule}", f"{np.median(sizes):.0f}"], ["", ""], ["", ""]
            for head, what, values in zip(heads, ("λ", "λ'", "cosine"), (before, after, alike), strict=True):
                rows.append([*head, what, *(f"{np.median(np.abs(values[group])):.4f}" for group in groups)])
    page.show(["bandwidth, rule", "nodes", "", "unitary", *"12345"], rows)


def online(folder: Path) -> None:
    """Section 5.2, in 200 points. "Everything" rebuilds the graph of all rows so far, for every eighth row."""
    drawing, rows, step = page.figure(9, 2.7), [], 8
    for axes, name in zip(drawing.subplots(1, 3), ("usps", "letter", "caltech"), strict=True):
        for rule, bandwidth in list(BANDWIDTHS.items())[: 2 if name == "usps" else 1]:
            right = []
            for problem in data.pairs(folder, name):
                sigma, kept = bandwidth(problem), 200 - problem.labelled
                models = [{"method": "cg", "tau": kept, "sigma": sigma}, quantiser(kept, sigma, rule)]
                scored = np.arange(problem.labelled, len(problem.truth), step)
                everything = run(problem, "rebuild", neighbours=NEIGHBOURS, sigma=sigma, rows=scored.tolist())
                answers = [everything, *(result["classes"][scored] for result in stream(problem, models))]
                right.append(np.array(answers) == problem.truth[scored])
            so_far = np.mean(right, axis=0).cumsum(axis=1) / np.arange(1, len(scored) + 1)
            rows.append([name, rule, *so_far[:, -1]])
            if rule == "neighbours":
                axes.plot(scored[10:], 100 * so_far.T[10:], label=["everything", "CG", "QLP"])
        axes.set(title=name, xlabel="rows seen")
    drawing.axes[0].set(ylabel="accuracy so far, %")
    drawing.legend(*drawing.axes[0].get_legend_handles_labels(), loc="outside right center")
    page.save(drawing, "cg-online")
    page.show(["data", "bandwidth", "everything", "CG", "QLP"], rows)


def structure(folder: Path) -> None:
    """Section 5.3: 500 rows are reduced to 100 nodes, labels included, and each other row is answered alone."""
    rows = [
        [
            name,
            rule,
            *np.mean([reduced(problem, bandwidth(problem), rule) for problem in data.pairs(folder, name)], axis=0),
        ]
        for name in ("usps", "letter", "caltech")
        for rule, bandwidth in BANDWIDTHS.items()
    ]
    page.show(["data", "bandwidth", "500 nodes", "CG, 100", "QLP, 100"], rows)


def outliers(folder: Path) -> None:
    """Section 5.4: as `structure`, where every tenth unlabelled row gets noise of a multiple of its variance."""

    def spoilt(problem: Problem, multiple: int) -> Problem:
        rows, chosen = problem.rows.copy(), np.s_[problem.labelled : KNOWN : 10]
        rows[chosen] += np.random.default_rng(0).normal(0, np.sqrt(multiple * rows.var(axis=0)), rows[chosen].shape)
        return Problem(rows, problem.truth, problem.labelled)

    problems = data.pairs(folder, "usps")
    rows = [
        [multiple, *np.mean([reduced(spoilt(p, multiple), neighbours_sigma(p)) for p in problems], axis=0)]
        for multiple in (0, 1, 2, 4, 8, 16)
    ]
    page.show(["noise, in variances", "500 nodes", "CG, 100", "QLP, 100"], rows)


def joining(folder: Path) -> None:
    """How a new point should meet merged nodes. USPS is left out, since the choice is tested on it."""
    rules = ["centroid", "centroid, times members", "centroid, five members in all", "medoid", "every member"]
    names, columns = ["letter", "pendigits", "optdigits"], []
    for name in names:
        scores = []
        for problem in data.pairs(folder, name):
            sigma = neighbours_sigma(problem)
            _, coarse = coarsen(problem.head(KNOWN), sigma, {"size": 100})
            scores.append([join(problem, coarse, sigma, rule) for rule in rules])
        columns.append(np.mean(scores, axis=0))
    rows = zip(rules, *columns, np.mean(columns, axis=0), strict=True)
    page.show(["a merged node is met at its", *names, "mean"], rows)
