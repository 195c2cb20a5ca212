from django.contrib.admin.apps import SimpleAdminConfig


class LazyAdminConfig(SimpleAdminConfig):
    default_site = "ecolink_site.admin.site.EcolinkAdminSite"
