from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from ecolink_site.access.sign_in import sign_in

admin.autodiscover()

handler500 = "ecolink_site.service.failures.server_error"

urlpatterns = [
    path("api/v1/", include("ecolink_site.api.urls")),
    path("admin/", admin.site.urls),
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("sign-in/<slug:secret>", sign_in),
    path("i18n/", include("django.conf.urls.i18n")),
]
