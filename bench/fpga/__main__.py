import argparse
from concurrent.futures import ThreadPoolExecutor

from bench.fpga import project
from bench.fpga.route import AIM_MEGAHERTZ, print_routed, route
from bench.tables import WORK

PROJECTIONS = {"split": project.trees, "align": project.alignments}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fpga")
    parser.add_argument("core", nargs="?", choices=PROJECTIONS, help="default: both")
    parser.add_argument(
        "--grade", type=int, choices=[6, 7, 8], default=8, help="of speed (default 8, the best)"
    )
    parser.add_argument("--seed", type=int, default=1, help="of the placer")
    parser.add_argument("--link", type=float, default=0.8, help="GB/s to the board (default 0.8)")
    parser.add_argument("--route-only", action="store_true", help="leave out the projections")
    arguments = parser.parse_args()

    cores = [arguments.core] if arguments.core else list(PROJECTIONS)
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda core: route(core, arguments.grade, arguments.seed), cores)
    routed = dict(zip(cores, results, strict=True))
    print_routed(routed, arguments.grade)
    if any(core.megahertz < AIM_MEGAHERTZ for core in routed.values()):
        raise SystemExit(f"A core misses {AIM_MEGAHERTZ} MHz; its log has the critical path.")
    if arguments.route_only:
        return
    WORK.mkdir(parents=True, exist_ok=True)
    print(f"\nSimulated and routed, not run on a board. The link is assumed at {arguments.link} GB/s.")
    for core in cores:
        PROJECTIONS[core](project.Board(routed[core].megahertz, arguments.link))


main()
