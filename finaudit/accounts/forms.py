from typing import Any

from allauth.account import forms as allauth_forms
from django import forms
from django.contrib.auth.password_validation import validate_password

from finaudit.accounts.models import Link, User

PASSWORD_HELP = "At least 12 characters. A few unrelated words work well."


def _unused(email: str) -> None:
    if User.objects.filter(email=email.lower()).exists():
        raise forms.ValidationError("This address already has an account.")


class NameForm(forms.Form):
    name = forms.CharField(max_length=150, help_text="As it should appear on working papers.")


class InvitationForm(forms.Form):
    email = forms.EmailField(max_length=254, validators=[_unused])
    name = forms.CharField(max_length=150, required=False)
    administrator = forms.BooleanField(
        required=False, help_text="Manages users and sign-in. Sees a portfolio only as its member."
    )


class EmailForm(forms.Form):
    email = forms.EmailField(max_length=254)


class SignInLinkForm(NameForm):
    email = forms.EmailField(
        max_length=254, validators=[_unused], widget=forms.EmailInput({"autocomplete": "username"})
    )
    password = forms.CharField(
        max_length=200,
        strip=False,
        help_text=PASSWORD_HELP,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    password_again = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def __init__(self, link: Link, data: Any = None) -> None:
        super().__init__(
            data, initial={"name": link.user.name, "email": link.user.email} if link.user else {}
        )
        if link.user:
            self.fields["email"].disabled = True
            self.fields["email"].validators = []

    def clean_password(self) -> str:
        owner = User(name=self.cleaned_data.get("name", ""), email=self.cleaned_data.get("email", ""))
        validate_password(self.cleaned_data["password"], owner)
        return self.cleaned_data["password"]

    def clean_password_again(self) -> None:
        if self.cleaned_data["password_again"] != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ.")


class SignInForm(allauth_forms.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _plain(self, login="Email", password="Password")
        self.fields["login"].widget.attrs["autofocus"] = True


class ChangePasswordForm(allauth_forms.ChangePasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _plain(self, oldpassword="Current password", password1="New password", password2="New password again")
        self.fields["password1"].help_text = PASSWORD_HELP


def _plain(form: forms.Form, **labels: str) -> None:
    for name, label in labels.items():
        field = form.fields[name]
        field.label, field.help_text = label, ""
        field.widget.attrs.pop("placeholder", None)
