"""Write a proof for a result, and have `erm01_checker` check one."""
