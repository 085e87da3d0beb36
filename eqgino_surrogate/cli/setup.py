"""Commands that set the machine up."""


def install_solvers() -> None:
    """Install OpenFOAM and CalculiX from conda-forge. Only solve and generate need them."""
    from ..solvers import programs

    programs.install()
    print(f"The solvers are in {programs.home()}.")
