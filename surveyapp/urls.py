from django.urls import include, path

urlpatterns = [
    path("surveys/<slug:slug>/", include("surveyapp.web.survey_urls")),
    path("", include("surveyapp.web.accounts.signing_in")),
    path("", include("surveyapp.web.accounts.single_sign_on")),
    path("", include("surveyapp.web.accounts.second_factor")),
    path("", include("surveyapp.web.accounts.profile")),
    path("", include("surveyapp.web.accounts.digests")),
    path("", include("surveyapp.web.surveys.home")),
    path("", include("surveyapp.web.accounts.tokens")),
    path("", include("surveyapp.web.unsent")),
    path("", include("surveyapp.web.results.public_link")),
    path("", include("surveyapp.web.site.record")),
    path("site/", include("surveyapp.web.site.accounts")),
    path("site/", include("surveyapp.web.site.surveys")),
    path("api/v1/", include("surveyapp.api.urls")),
]
handler400 = "surveyapp.web.oversized.bad_request"
handler500 = "surveyapp.web.health.server_error"
