from ecolink_site.transfer import dsh_ecolink_folder

__all__ = ["dsh_ecolink_folder"]
